// The offline file: every slide as a page to print, and the talk itself.
import { button, buttons, h, primary } from "../../shared/static/dom.js";
import { sheet } from "../../shared/static/frame.js";
import { present } from "./present.js";
import { talkSteps } from "./steps.js";

/** @param {Sources} sources */
export function standalone(sources) {
  const start = () => present(root, () => sources);
  const actions = [button("Print", () => print()), primary("Present", start)];
  const root = h("main.demn.handout", h("div.toolbar", h("h1", sources.talk.title), buttons(actions)));
  document.title = sources.talk.title;
  document.body.append(root);
  for (const steps of talkSteps(sources)) sheet(steps.at(-1), root.appendChild(h("div.leaf")));
  start();
}

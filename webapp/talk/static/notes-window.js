// The lecturer's own window: the notes, the next step, a clock and the audience's stories.
import { button, buttons, fill, h, note, small } from "../../shared/static/dom.js";
import { sheet } from "../../shared/static/frame.js";
import { stepButtons } from "../../shared/static/slideshow.js";
import { inbox } from "./inbox.js";
import { notesOf } from "./steps.js";

const THEME = "text-color background-color secondary-background-color border-color primary-color".split(" ");
const INHERITED = [...THEME.map((name) => `--st-${name}`), "--exposition", "--climax", "--option", "--e1", "--e2"];

/** It has no address: this page draws it, so it works in the offline file too. */
function blankWindow(root) {
  const popup = open("", "demn-notes", "popup,width=1100,height=720");
  if (!popup) return;
  const style = getComputedStyle(root);
  const { head, body } = popup.document;
  const sheets = [...root.getRootNode().querySelectorAll("style")].map((element) => element.cloneNode(true));
  fill(head, h("title", "Notes · DEMN"), sheets);
  body.style.cssText = "margin:0;background:var(--st-background-color);--st-font:system-ui,sans-serif";
  for (const name of [...INHERITED, "color-scheme"]) body.style.setProperty(name, style.getPropertyValue(name));
  return popup;
}

/** Gives nothing if the browser blocks the window. `token` is the room's, if there is one. */
export function notesWindow(root, show, started, token) {
  const popup = blankWindow(root);
  if (!popup) return;
  const life = new AbortController();
  const [elapsed, time, now, next] = [h("b.elapsed", { role: "timer" }), h("span.small"), h("div"), h("div.upcoming")];
  let drawn = "";

  function tick() {
    const seconds = Math.floor((Date.now() - started.at) / 1000);
    fill(elapsed, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    fill(time, new Date().toLocaleTimeString([], { timeStyle: "short" }));
  }
  function restart() {
    started.at = Date.now();
    tick();
  }

  const head = h("header", elapsed, button("Restart the clock", restart), time, buttons(stepButtons(show.move)));
  const stories = token && h("div", h("h3", "The audience's stories"), inbox(token, life.signal));
  fill(popup.document.body, h("main.demn", h("div.speaker", head, now, h("div", h("h3", "Next"), next, stories))));
  tick();
  popup.setInterval(tick, 1000);
  for (const type of ["keydown", "keyup"]) popup.addEventListener(type, show.press, { signal: life.signal });
  popup.addEventListener("pagehide", () => life.abort());
  addEventListener("pagehide", () => popup.close(), { signal: life.signal });

  return {
    popup,
    /** @param {TalkStep} step @param {TalkStep} [following] */
    draw(step, following) {
      const stamp = JSON.stringify([step.id, step.where, step.stamp, following?.id, following?.stamp]);
      if (popup.closed || stamp === drawn) return;
      drawn = stamp;
      fill(
        now,
        h("span.kicker", step.where),
        h("h1", step.title),
        note(step.takeaway),
        h("p.spoken", notesOf(step.slide)),
      );
      if (following) sheet(following, next);
      else fill(next, small("This is the last step."));
    },
  };
}

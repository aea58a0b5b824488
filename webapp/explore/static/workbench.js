// The highlights, and under them the tabs. A view is "tab" or "inside.part.ending".

import { onHistory, readAddress, writeAddress } from "../../shared/static/address.js";
import { button, fill, h } from "../../shared/static/dom.js";
import { withHighlights } from "../../shared/static/highlights.js";
import { challengeTab } from "./challenge.js";
import { insideTab } from "./inside.js";
import { presentTab, shareTab } from "./takeaway.js";

const TABS = { inside: "Look inside", challenge: "Challenge it", share: "Take it away", present: "Present" };

/**
 * `root` holds the presentations, so that they outlast a change of model.
 * @param {Store} store
 */
export function workbench(root, store, { models, publicUrl, booth }, signal) {
  const [element, body] = [h("div.workbench"), h("div.tab")];
  const tabs = Object.entries(TABS).map(([tab, label]) => button(label, () => toggle(tab), { "data-tab": tab }));
  let [view, shared] = ["", ""]; // the open view, and the last that a link could open

  function note(next) {
    view = next;
    if (/^(inside|challenge)/.test(view)) shared = view;
  }

  function choose(next) {
    note(next);
    if (!booth) writeAddress({ v: view });
  }

  function open(next) {
    const story = store.get().explanation;
    const [tab, ...rest] = next.split(".");
    note(Object.hasOwn(TABS, tab) ? next : "");
    for (const each of tabs) each.ariaExpanded = String(each.dataset.tab === tab);
    const views = {
      inside: () => insideTab(story, rest, (parts) => choose(["inside", ...parts].join("."))),
      challenge: () => challengeTab(story, models),
      share: () => shareTab(root, story, publicUrl, shared),
      present: () => presentTab(root, story, booth),
    };
    fill(body, story && view && views[tab]());
  }

  function toggle(tab) {
    open(view.startsWith(tab) ? "" : tab);
    choose(view);
  }

  const follow = () => open(readAddress().v ?? "");
  function draw(story) {
    const hadFocus = element.matches(":focus-within");
    const bar = h("div.tabs", { role: "group", "aria-label": "Go further" }, tabs);
    fill(element, story && withHighlights(story, h("section", bar, body)));
    follow();
    if (hadFocus) tabs.find((tab) => tab.ariaExpanded === "true")?.focus({ preventScroll: true });
  }
  store.watch((state) => state.explanation, draw);
  onHistory(follow, signal);

  function close() {
    root.querySelector("dialog")?.close();
    open("");
  }
  return { element, close };
}

// Entry points: Streamlit's component, and the downloaded file.
import { readAddress, writeAddress } from "./address.js";
import { challengeTab } from "./challenge.js";
import { breakdownBars } from "./charts.js";
import { button, fill, h } from "./dom.js";
import { editorBlock } from "./editor.js";
import { highlightsBlock, linkHover } from "./highlights.js";
import { insideTab } from "./inside.js";
import { presentStories } from "./presenter.js";
import { figure } from "./save.js";
import { presentTab, shareTab } from "./takeaway.js";
import { verdictBlock, verdictSummary } from "./verdict.js";

const TABS = { inside: "Look inside", challenge: "Challenge it", share: "Take it away", present: "Present" };

function withHighlights(story, ...more) {
  const page = h("div", highlightsBlock(story), more);
  linkHover(page, story);
  return page;
}

/** The highlights, and under them the tabs. A view is "tab" or "inside.part.ending". */
function workbenchBlock(root, { story, others, publicUrl, booth }, signal) {
  const body = h("div.tab");
  const tabs = h("div.tabs", { role: "group", "aria-label": "Go further" });
  let [view, shared] = ["", ""];

  function note(next) {
    view = next;
    if (/^(inside|challenge)/.test(view)) shared = view;
    if (!booth) writeAddress({ v: view });
  }

  function open(next) {
    const [tab, ...rest] = next.split(".");
    view = Object.hasOwn(TABS, tab) ? next : "";
    for (const each of tabs.children) each.ariaExpanded = String(each.dataset.tab === tab);
    const views = {
      inside: () => insideTab(story, rest, (parts) => note(["inside", ...parts].join("."))),
      challenge: () => challengeTab(story, others),
      share: () => shareTab(root, story, publicUrl, shared),
      present: () => presentTab(root, story, booth),
    };
    fill(body, view && views[tab]());
    if (/^(inside|challenge)/.test(view)) shared = view;
  }

  for (const [tab, label] of Object.entries(TABS)) {
    const toggle = () => {
      open(view.startsWith(tab) ? "" : tab);
      note(view);
    };
    tabs.append(button(label, toggle, { "data-tab": tab }));
  }
  const follow = () => open(readAddress().v ?? "");
  addEventListener("popstate", follow, { signal });
  addEventListener("demn-idle", () => (root.querySelector("dialog")?.close(), open("")), { signal });
  // Not `fill`: a presentation that is under way must outlast a change of model.
  root.querySelector(":scope > div")?.remove();
  root.prepend(withHighlights(story, h("section", tabs, body)));
  follow();
}

const mounted = new WeakMap();
// Explore's blocks get all their data with the editor's, so that they change in one frame.
const followers = new Set();
let forwarded = {};

/** Streamlit calls this on every change of data or theme. */
export function mount({ parentElement, data, setTriggerValue }) {
  if (!mounted.has(parentElement)) {
    const root = h(`div.demn.${data.block}`);
    parentElement.append(root);
    mounted.set(parentElement, { root, life: new AbortController() });
  }
  const state = mounted.get(parentElement);
  state.send = (action) => setTriggerValue("action", action);
  if (data.follows) followers.add(Object.assign(state, { block: data.block }));
  else draw(state, data);
  forwarded = data.forward ?? forwarded;
  for (const follower of followers) {
    const { block } = follower;
    if (forwarded[block]) draw(follower, { block, story: forwarded.story, ...forwarded[block] });
  }
}

function draw(state, { forward, ...data }) {
  const { root } = state;
  const send = (action) => state.send(action);
  const fingerprint = JSON.stringify(data);
  if (fingerprint === state.fingerprint) return;
  state.fingerprint = fingerprint;
  if (data.block === "editor") {
    state.update ??= editorBlock(root, send, state.life.signal, data);
    return state.update(data);
  }
  state.life.abort();
  state.life = new AbortController();
  const hadFocus = root.matches(":focus-within");
  if (data.block === "verdict") fill(root, verdictBlock(data, send));
  else if (data.block === "highlights") fill(root, withHighlights(data.story));
  else workbenchBlock(root, data, state.life.signal);
  if (hadFocus) root.querySelector('[aria-pressed="true"], [aria-expanded="true"]')?.focus({ preventScroll: true });
}

export function unmount({ parentElement }) {
  followers.delete(mounted.get(parentElement));
  mounted.get(parentElement)?.life.abort();
  mounted.get(parentElement)?.root.remove();
  mounted.delete(parentElement);
}

export function standalone(body, { stories, talk }) {
  const root = h("main.demn");
  const article = (story) => h("article",
    h("div.pair",
      h("section.card", h("h2", "The story"), h("div.lines",
        h("b.tag.exposition", "Exposition"), h("p", story.plot.slice(0, -1).join(" ")),
        h("b.tag.climax", "Climax"), h("p", story.plot.at(-1)),
        story.options.map((text, n) => [h(`b.tag.e${n + 1}`, `Ending ${n + 1}`), h("p", text)]))),
      h("section.card", h("span.kicker", `Verdict of ${story.model}`), verdictSummary(story), figure("breakdown", breakdownBars(story)))),
    withHighlights(story, !talk && h("section", h("h2", "Look inside"), insideTab(story, [], () => {}))));
  fill(root,
    h("div.toolbar", h("h1", talk ? "A DEMN talk" : "A DEMN explanation"),
      button("Start presenting", () => presentStories(root, stories), { class: "primary" })),
    stories.map(article));
  body.append(root);
  if (talk) presentStories(root, stories);
}

// The Explore page. Its address holds s (the story), m (the model) and v (the view).

import { explored, onHistory, readAddress, writeAddress } from "../../shared/static/address.js";
import { fill, h, primary } from "../../shared/static/dom.js";
import { booth, watchBooth } from "./booth.js";
import { comparison } from "./compare.js";
import { createDrafts } from "./drafts.js";
import { intro } from "./intro.js";
import { createScore } from "./play.js";
import { queueNote } from "./queue.js";
import { createStore } from "./store.js";
import { storyCard } from "./story.js";
import { tour } from "./tour.js";
import { whyCard } from "./why.js";
import { workbench } from "./workbench.js";

/** @typedef {{models: Record<string, string>, publicUrl: string, booth: boolean, opened?: object}} Props */

/**
 * Keeps the address and the history in step with the story.
 * @param {Store} store
 */
function followAddress(store, isBooth, signal) {
  function isShown() {
    const [{ s, m }, { story, model }] = [readAddress(), store.get()];
    return s ? s === story?.code && m === model : story?.isOpening;
  }
  store.watch(["arrival"], ({ story, model, problems, arrival }) => {
    if (problems.page || isShown()) return;
    // A booth keeps no history: its address only ever goes back to the bare one.
    if (isBooth) writeAddress({ s: null, m: null, v: null });
    else writeAddress({ s: story.code, m: model }, { push: arrival.action !== "link" });
  });
  onHistory(() => (isShown() && !store.get().waiting) || store.openLink(readAddress().s, readAddress().m), signal);
}

/**
 * An editor that was open over this story opens again after a reload, or a visit to another page.
 * @param {Store} store
 */
function followEditor(store, drafts) {
  let open = drafts.open.get();
  store.watch(["editing", "story"], ({ editing, story }) => {
    const resumed = open?.over === story.code && drafts.of(open.base)?.base;
    open = null;
    drafts.open.set({ base: editing, over: story.code });
    if (resumed) store.edit(resumed);
  });
}

/** @param {Store} store */
function invitation(store) {
  const challenge = h("p", h("b", "Can you beat the model?"), " Guess how a story ends before it does.");
  const banner = h("div.toolbar.game.invitation", challenge, primary("Play against it", store.play));
  store.watch(
    ["round", "editing", "story"],
    ({ round, editing, story }) => (round || editing || !story.isOpening) && banner.remove(),
  );
  return banner;
}

/**
 * @param {HTMLElement} root
 * @param {Props} props
 * @param {AbortSignal} signal
 */
function build(root, props, signal) {
  const store = createStore(signal);
  const [drafts, score, guide] = [createDrafts(props.booth), createScore(props.booth), tour(root)];
  function startTour() {
    store.edit(null);
    guide.start();
  }
  const story = storyCard(store, drafts, score);
  const top = h("div.top", story, whyCard(store, props, score));
  fill(
    root,
    intro(store, startTour),
    booth.isIdle && invitation(store),
    top,
    comparison(store, props.models),
    workbench(root, store, props, signal),
    queueNote(store),
  );
  followAddress(store, props.booth, signal);
  store.watch(["waiting"], ({ waiting }) => root.toggleAttribute("data-waiting", waiting));
  store.watch(["arrival", "editing"], guide.close);
  // A long story can push its verdict off a small screen.
  store.watch(["arrival", "round"], ({ arrival, round }) => {
    if (["link", "model", "variant"].includes(arrival.action)) return;
    const asks = round && !round.guess;
    story.querySelector(asks ? ".asked" : ".summary").scrollIntoView({ block: "nearest" });
    story.querySelector(asks ? ".asked .headline" : ".outcome").scrollIntoView({ block: "nearest" });
  });
  followEditor(store, drafts);

  const { s, m } = readAddress();
  if (props.opened) Object.assign(explored, props.opened);
  if (booth.isIdle) store.reopen();
  if (s && !props.opened) store.openLink(s, m);
  else store.openLink(explored.code, explored.model);
}

/**
 * @param {HTMLElement} root
 * @param {Props} props
 * @param {AbortSignal} signal
 */
export function mount(root, props, signal) {
  root.classList.add("explore");
  let visit = new AbortController();
  signal.addEventListener("abort", () => visit.abort());
  /** A new page, so that nothing of the last visitor's can stay in it. */
  function restart() {
    visit.abort();
    visit = new AbortController();
    build(root, { ...props, opened: null }, visit.signal);
    root.scrollIntoView();
  }
  if (props.booth) watchBooth(restart, signal);
  build(root, props, visit.signal);
}

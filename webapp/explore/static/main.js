// The Explore page. Its address holds s (the story), m (the model) and v (the view).

import { explored, onHistory, readAddress, writeAddress } from "../../shared/static/address.js";
import { fill, h } from "../../shared/static/dom.js";
import { editor } from "./editor.js";
import { createStore } from "./store.js";
import { verdictCard } from "./verdict.js";
import { workbench } from "./workbench.js";

const BOOTH_IDLE_MS = 90_000;

/**
 * Keeps the address and the history in step with the story.
 * @param {Store} store
 */
function followAddress(store, booth, signal) {
  function isShown() {
    const [{ s, m }, { story, model }] = [readAddress(), store.get()];
    return s ? s === story?.code && m === model : story?.isOpening;
  }
  function record({ action }) {
    const { story, model, problems } = store.get();
    if (problems.page || isShown()) return;
    // A booth keeps no history: its address only ever goes back to the bare one.
    if (booth) writeAddress({ s: null, m: null, v: null });
    else writeAddress({ s: story.code, m: model }, { push: action !== "link" });
  }
  store.watch((state) => state.arrival, record);
  onHistory(() => (isShown() && !store.get().waiting) || store.openLink(readAddress().s, readAddress().m), signal);
}

function whenIdle(reset, signal) {
  let timer = setTimeout(reset, BOOTH_IDLE_MS);
  function wake() {
    clearTimeout(timer);
    timer = setTimeout(reset, BOOTH_IDLE_MS);
  }
  for (const type of ["pointerdown", "pointermove", "keydown", "wheel"])
    addEventListener(type, wake, { signal, capture: true });
  signal.addEventListener("abort", () => clearTimeout(timer));
}

/**
 * @param {HTMLElement} root
 * @param {{models: Record<string, string>, publicUrl: string, booth: boolean, opened?: object}} props
 * @param {AbortSignal} signal
 */
export function mount(root, props, signal) {
  const store = createStore(signal);
  const [form, verdict, bench] = [
    editor(store, props),
    verdictCard(store, props),
    workbench(root, store, props, signal),
  ];
  root.classList.add("explore");
  fill(root, h("div.top", form, verdict), bench.element);
  followAddress(store, props.booth, signal);
  store.watch(
    (state) => state.waiting,
    (waiting) => root.toggleAttribute("data-waiting", waiting),
  );

  // On a narrow screen the verdict lies under the story.
  const reveal = ({ action }) => action === "predict" && verdict.offsetTop > form.offsetTop && verdict.scrollIntoView();
  store.watch((state) => state.arrival, reveal);

  function reset() {
    bench.close();
    store.openLink();
    form.scrollIntoView({ block: "center" });
  }
  if (props.booth) whenIdle(reset, signal);

  const { s, m } = readAddress();
  Object.assign(explored, props.opened);
  if (s && !props.opened) store.openLink(s, m);
  else store.openLink(explored.code, explored.model);
}

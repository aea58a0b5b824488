// An annotator's queue. The screen moves on from an answer only once the server has stored it.

import { buttons, fill, h } from "../../shared/static/dom.js";
import { blindView, finishedView, linkBox, welcomeView } from "./blind.js";
import { guidelinesCard, remember } from "./entrance.js";
import { keyButton, listen } from "./keys.js";
import { revealedView } from "./revealed.js";
import { alertOf, postReview } from "./server.js";

export async function judge(screen, token, options, signal) {
  const call = (action, more) => postReview(action, { token, ...more });
  let state = await call("queue");
  if (signal.aborted) return;
  remember(token, state);

  const page = options.publicUrl ? `${options.publicUrl}/review` : location.origin + location.pathname;
  const link = `${page}?as=annotator#me=${token}`;
  const [header, problem] = [h("header.toolbar"), h("div.trouble")];
  const stage = h("div.stage", { tabindex: -1 });
  const refocus = () => stage.focus({ preventScroll: true }); // so that the shortcuts go on from here
  let busy = false;
  let view = null; // its `save()` stores what is still unsent

  function complain(message) {
    fill(problem, alertOf(message));
    if (message) problem.scrollIntoView({ block: "nearest" });
  }

  /** Makes a handler that runs alone. If it fails, the view stays as it was, under the error. */
  const act = (work) => async (value) => {
    busy = true;
    stage.ariaBusy = "true";
    complain();
    try {
      await view?.save?.();
      await work(value);
    } catch (error) {
      complain(error.message);
    }
    busy = false;
    stage.ariaBusy = "false";
  };

  function show(next, ...controls) {
    view = next;
    const { judged, left } = state;
    const counts = `${judged.toLocaleString("en")} judged · ${left.toLocaleString("en")} left`;
    const bar = h("progress", { value: judged, max: judged + left || 1, "aria-label": "Progress" });
    const advance = h("div.advance", h("span.small", { role: "status" }, counts), bar);
    fill(header, h("div.who", h("h1", state.title), h("span.small", state.name)), advance, buttons(controls));
    fill(stage, view.element);
    refocus();
    header.scrollIntoView({ block: "nearest" });
  }

  const aside = () =>
    h("aside", guidelinesCard(state.guidelines), h("details.card", h("summary", "Your personal link"), linkBox(link)));

  function showQueue() {
    const [card] = state.queue;
    const back = keyButton("U", state.last_stands ? "Back" : "Undo", undo, { disabled: !state.last });
    const onAnswer = act((answer) => save(card, answer));
    const on = { refresh: act(() => load("queue")), skipped: act(() => load("skipped")), reveal: act(revealOrReturn) };
    const main = card ? blindView(card, onAnswer) : finishedView(state, on);
    show({ element: h("div.workspace", main, aside()) }, back, card && keyButton("S", "Skip", skip));
  }

  async function load(action, more) {
    state = await call(action, more);
    showQueue();
    if (state.notice) complain(state.notice);
  }

  async function save({ story }, answer) {
    state = await call("answer", { story, answer }).catch((error) => {
      throw new Error(`Your answer is not saved yet. ${error.message}`);
    });
    if (state.reveal !== "each") showQueue();
    else await revealOrSay(story, "Your answer is saved, but the verdict");
    if (state.notice) complain(state.notice);
  }

  async function reveal(story) {
    const shown = await call("reveal", { story });
    const next = act(async () => {
      state = await call("next", { story });
      if (shown.later) await revealOrReturn(shown.later);
      else showQueue();
    });
    const store = (changes, seen) => call("check", { story, changes, seen });
    const storeTwin = (plot, answer) => call("twin", { story, plot, answer });
    const earlier = act(() => reveal(shown.earlier));
    const back = keyButton("U", "Back", earlier, { disabled: !shown.earlier });
    show(revealedView(shown, options, { store, storeTwin, complain, next, refocus }), back);
  }

  const revealOrSay = (story, subject) =>
    reveal(story).catch((error) => {
      showQueue();
      complain(`${subject} cannot be shown now. ${error.message}`);
    });

  const revealOrReturn = (story) =>
    reveal(story).catch(async (error) => {
      await load("queue"); // there may be new stories to judge first
      throw error;
    });

  const undo = act(() =>
    state.last_stands ? reveal(state.last) : load("undo", { story: state.last, answer: state.last_answer }),
  );

  /** A skip risks nothing, so the next story, which is already here, shows at once. */
  const skip = act(async () => {
    const before = state;
    const [{ story }, ...rest] = state.queue;
    if (rest.length) {
      state = { ...state, queue: rest };
      showQueue();
    }
    await load("skip", { story }).catch((error) => {
      state = before;
      showQueue();
      throw error;
    });
  });

  addEventListener("beforeunload", (event) => view?.unsaved?.() && event.preventDefault(), { signal });
  listen(screen, refocus, () => busy, signal);
  fill(screen, header, problem, stage);
  if (options.joined) show({ element: welcomeView(link, showQueue) });
  else if (state.interrupted) await revealOrSay(state.interrupted, "The verdict on your last story");
  else showQueue();
}

// Why: the reason in words, and the breakdown.
import { breakdownBars } from "../../shared/static/charts.js";
import { bullets, button, dropdown, fill, h, note, says, small } from "../../shared/static/dom.js";
import { scoreboard } from "./play.js";
import { reason } from "./reason.js";
import { isVeiled } from "./store.js";

const POINTS = "The points add up. A lead of 1 point makes it 73% sure, and 3 points 95%.";
const TRICKS = [
  "Hide the clue in the first sentence.",
  "Slip in a “not” or a “never”.",
  "Make the right ending the sad one.",
  "Let the endings differ only in who did what.",
  "Make it count, or tell the time.",
];

/** @param {Explanation} story */
export const breakdown = (story) => [
  h("div.breakdown", { "data-figure": "breakdown" }, h("div.figure-body", breakdownBars(story))),
  says(story.says.verdict),
  small(POINTS),
];

/**
 * The reason as far as it is measured, with a bar or else a button for the rest.
 * @param {Pick<ExploreState, "explanation" | "effects" | "paused">} state
 */
export function reasonSoFar({ explanation: story, effects, paused }, measureRest) {
  const read = story.sentences.flat().filter((word) => word.read);
  const done = read.filter(({ n }) => Number.isFinite(effects?.[n])).length;
  const isWhole = done === read.length;
  const count = `${done} of ${read.length} words measured`;
  const rest = paused
    ? [count, measureRest && button(done ? "Measure the rest" : "Measure each word", measureRest)]
    : [h("progress", { value: done, max: read.length, "aria-label": "Words measured" }), count];
  const waiting = !paused && h("span.term", "Taking out one word at a time, to see which matter…");
  const said = done ? [!isWhole && h("span.term", "So far: "), reason(story, effects)] : waiting;
  return [h("p.reason", { "data-whole": isWhole }, said), !isWhole && h("div.small.measuring", rest)];
}

/** @param {Store} store */
export function whyCard(store, { models }, score) {
  const [title, aside, said, body] = [h("h2", "Why"), h("div.aside"), h("div.said"), h("div.parts")];
  const picker = dropdown(models, { onchange: () => store.chooseModel(picker.value) });
  const card = h("section.card.why", { "aria-label": "Why" });
  fill(card, h("div.why-head", title, h("label.small.model", "Model ", picker)), aside, said, body);

  store.watch(["model", "problems"], ({ model, waiting }) => waiting || Object.assign(picker, { value: model }));
  store.watch(["editing", "round", "struck"], (state) => {
    const { editing, struck } = state;
    const isGuessing = !editing && isVeiled(state);
    said.hidden = body.hidden = isVeiled(state);
    fill(title, editing ? "Ways to fool it" : isGuessing ? "The score" : "Why");
    if (editing) fill(aside, bullets("tricks", TRICKS));
    else if (isGuessing) fill(aside, scoreboard(score.get()));
    else fill(aside, struck && note("These reasons are for the whole story, with nothing struck out."));
  });
  store.watch(["explanation", "verdict", "delay"], ({ explanation, verdict, delay }) => {
    const waiting = verdict ? delay || "Working out why…" : "The reasons will appear here with the verdict.";
    fill(body, explanation ? breakdown(explanation) : h("p.term.pending", waiting));
  });
  store.watch(["explanation", "effects", "paused"], (state) =>
    fill(said, state.explanation && reasonSoFar(state, store.measureRest)),
  );
  return card;
}

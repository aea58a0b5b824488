// Numbers, answers and verdicts as text.
import { h } from "./dom.js";

/** The four answers of a vote, as the projector and the phones name them. */
export const ANSWERS = { 1: "Ending 1", 2: "Ending 2", both: "Both fit", neither: "Neither fits" };

/** The class that gives an answer its colour. */
export const toneOf = (answer) => `e${Number(answer) || 0}`;

export const choiceOf = (margin) => (margin > 0 ? 1 : margin < 0 ? 2 : null);
export const firstProbability = (margin) => 1 / (1 + Math.exp(-margin));
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const quote = (word) => `“${word.text}”`;
export const listed = (texts) => new Intl.ListFormat("en-GB").format(texts);
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
export const largest = (values) => values.indexOf(Math.max(...values));

/** No model is ever certain, so this never says 0% or 100%. */
export const chance = (p) => (p >= 0.995 ? ">99%" : p <= 0.005 ? "<1%" : percent(p));
export const confidence = (margin) => chance(firstProbability(Math.abs(margin)));

export const verdictText = (margin) => (margin ? `Ending ${choiceOf(margin)}, ${confidence(margin)}` : "A tie");
export const verdictChip = (margin) => h(`span.chip.${toneOf(choiceOf(margin))}`, verdictText(margin));

export const marked = (isRight, ifRight, ifWrong) =>
  isRight ? h("span.badge.right", `✓ ${ifRight}`) : h("span.badge.wrong", `✗ ${ifWrong}`);

// Numbers and verdicts as text.
import { h } from "./dom.js";

export const choiceOf = (margin) => (margin > 0 ? 1 : margin < 0 ? 2 : null);
export const firstProbability = (margin) => 1 / (1 + Math.exp(-margin));
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const quote = (word) => `“${word.text}”`;
export const listed = (items) => items.map((item, n) => [n > 0 && (n < items.length - 1 ? ", " : " and "), item]);
export const largest = (values) => values.indexOf(Math.max(...values));

/** No model is ever certain, so this never says 0% or 100%. */
export const chance = (p) => (p >= 0.995 ? ">99%" : p <= 0.005 ? "<1%" : percent(p));

export const verdictText = (margin) =>
  margin ? `Ending ${choiceOf(margin)}, ${chance(firstProbability(Math.abs(margin)))}` : "A tie";

export const verdictChip = (margin) => h(`span.chip.e${choiceOf(margin) ?? 0}`, verdictText(margin));

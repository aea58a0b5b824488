// The verdict, with each ending's chance.

import { fill, h, small, warning } from "./dom.js";
import { chance, choiceOf, firstProbability, marked, toneOf, verdictText } from "./format.js";

const SURE = 0.85; // a margin below this is less than 70% sure
const FITS = { both: "fits", neither: "doesn’t fit" };

/**
 * The endings as cards. `show` gives them their percentages, or with no verdict takes those away.
 * @param {unknown[]} texts
 */
export function endingCards(texts) {
  const cards = texts.map((text, place) =>
    h(`div.odds.e${place + 1}`, h("i.meter"), h("b.number", place + 1), h("span.text", text), h("span.share")),
  );
  /** @param {Pick<Verdict, "margin" | "fitting"> | null} verdict */
  function show(verdict) {
    const chooses = verdict && !verdict.fitting;
    for (const [place, card] of cards.entries()) {
      const probability = chooses ? firstProbability(place ? -verdict.margin : verdict.margin) : 0;
      card.querySelector("i").style.width = `${100 * probability}%`;
      fill(card.lastElementChild, chooses ? chance(probability) : FITS[verdict?.fitting]);
      card.toggleAttribute("data-picked", chooses ? probability > 0.5 : verdict?.fitting === "both");
    }
  }
  return { element: h("div.endings", cards), show };
}

/** @param {Pick<Verdict, "margin" | "fitting">} verdict */
export function inWords({ margin, fitting }) {
  if (fitting) return fitting === "both" ? "Both endings fit" : "Neither ending fits";
  if (!margin) return "The model cannot choose";
  return `The model ${Math.abs(margin) < SURE ? "leans to" : "picks"} ending ${choiceOf(margin)}`;
}

/** @param {Pick<Verdict, "margin" | "fitting"> & Partial<Verdict>} verdict */
export function headline(verdict) {
  const { margin, fitting, answer, trainedOn } = verdict;
  return h(
    "div.headline",
    h(`h2.${toneOf(fitting || choiceOf(margin))}`, inWords(verdict)),
    fitting && h("span.small", `If it must choose: ${verdictText(margin).toLowerCase()}`),
    answer && marked(choiceOf(margin) === answer, "the real ending", `the real ending is ${answer}`),
    trainedOn && h("span.badge", "trained on this story"),
  );
}

/**
 * Reasons to doubt the verdict.
 * @param {Verdict} verdict
 */
export const doubts = ({ caveat, warnings }) => [caveat && h("div.caveat", small(caveat)), warnings.map(warning)];

/** @param {Explanation} story */
export function verdictSummary(story, ...more) {
  const cards = endingCards(story.options);
  cards.show(story);
  return h("div.summary", { "data-margin": story.margin }, headline(story), cards.element, more);
}

// The verdict, with each ending's chance.

import { h, small, warning } from "./dom.js";
import { chance, choiceOf, firstProbability, verdictText } from "./format.js";

const SURE = 0.85; // a margin below this is less than 70% sure

/**
 * The endings as cards. `show` gives them their percentages, or with no verdict takes those away.
 * @param {unknown[]} texts
 */
export function endingCards(texts) {
  const cards = texts.map((text, place) => {
    const [meter, share] = [h("i.meter"), h("span.share")];
    return {
      meter,
      share,
      card: h(`div.odds.e${place + 1}`, meter, h("b.number", place + 1), h("span.text", text), share),
    };
  });
  /** @param {Pick<Verdict, "margin" | "fitting"> | null} verdict */
  function show(verdict) {
    for (const [place, { meter, share, card }] of cards.entries()) {
      const chooses = verdict && !verdict.fitting;
      const probability = chooses ? firstProbability(place ? -verdict.margin : verdict.margin) : 0;
      meter.style.width = `${100 * probability}%`;
      share.textContent = chooses
        ? chance(probability)
        : ({ both: "fits", neither: "doesn’t fit" }[verdict?.fitting] ?? "");
      card.toggleAttribute("data-picked", chooses ? probability > 0.5 : verdict?.fitting === "both");
    }
  }
  return {
    element: h(
      "div.endings",
      cards.map(({ card }) => card),
    ),
    show,
  };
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
  const right = choiceOf(margin) === answer;
  return h(
    "div.headline",
    h(`h2.e${fitting ? 0 : (choiceOf(margin) ?? 0)}`, inWords(verdict)),
    fitting && h("span.small", `If it must choose: ${verdictText(margin).toLowerCase()}`),
    answer &&
      (right ? h("span.badge.right", "✓ the real ending") : h("span.badge.wrong", `✗ the real ending is ${answer}`)),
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

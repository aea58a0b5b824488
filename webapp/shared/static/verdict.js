// The verdict, with each ending's chance.

import { h } from "./dom.js";
import { chance, choiceOf, firstProbability, verdictText } from "./format.js";

/** @param {Explanation} story */
export function verdictSummary(story) {
  const picked = choiceOf(story.margin);
  const first = firstProbability(story.margin);
  const right = picked === story.answer;
  const badges = [
    story.answer &&
      h(
        right ? "span.badge.right" : "span.badge.wrong",
        right ? "✓ the story's real ending" : `✗ the real ending is ${story.answer}`,
      ),
    story.trainedOn && h("span.badge", "trained on this story"),
  ];
  const option = (text, place) => {
    const share = place ? 1 - first : first;
    return h(
      `div.odds.e${place + 1}`,
      { "data-picked": picked === place + 1 },
      h("i.meter", { style: `width:${100 * share}%` }),
      h("b", place + 1),
      h("span.text", text),
      h("span.share", chance(share)),
    );
  };
  return h(
    "div.summary",
    { "data-margin": story.margin },
    h("div.headline", h(`h2.e${picked ?? 0}`, { "aria-live": "polite" }, verdictText(story.margin)), badges),
    story.options.map(option),
    h("p.says", story.says.verdict),
    story.warnings.map((text) => h("p.warning", text)),
  );
}

// A story with its verdict and reasons, for pages without Explore's controls.
import { fill, h } from "../../shared/static/dom.js";
import { leanLegend } from "../../shared/static/prose.js";
import { doubts, headline } from "../../shared/static/verdict.js";
import { storyPicture } from "./picture.js";
import { breakdown, reasonSoFar } from "./why.js";

/** @param {Explanation} story */
export function solvedStory(story) {
  const [picture, key, said] = [storyPicture(story), h("div.key-row"), h("div.said")];
  picture.showVerdict(story);
  const summary = h(
    "div.summary",
    { "data-margin": story.margin },
    picture.element,
    h("div.outcome", headline(story), doubts(story)),
  );
  const why = h(
    "section.card.why",
    h("div.why-head", h("h2", "Why"), h("span.small", `Model: ${story.model}`)),
    said,
    h("div.parts", breakdown(story)),
  );

  /** @param {Pick<ExploreState, "effects" | "paused">} measured */
  function showEffects(measured, measureRest = null) {
    picture.shade(measured.effects);
    fill(key, leanLegend("Words pull towards"));
    fill(said, reasonSoFar({ ...measured, explanation: story }, measureRest));
  }
  return { element: h("div.top", h("section.card.story", summary, key), why), showEffects };
}

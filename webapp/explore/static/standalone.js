// The downloaded file, which has no server.
import { breakdownBars } from "../../shared/static/charts.js";
import { button, fill, h } from "../../shared/static/dom.js";
import { withHighlights } from "../../shared/static/highlights.js";
import { figure } from "../../shared/static/save.js";
import { verdictSummary } from "../../shared/static/verdict.js";
import { insideTab } from "./inside.js";
import { plotLines, presentStories } from "./presenter.js";

/** @param {{stories: Explanation[], talk: boolean}} data */
export function standalone({ stories, talk }) {
  const root = h("main.demn");
  function article(story) {
    const endings = story.options.map((text, n) => [h(`b.tag.e${n + 1}`, `Ending ${n + 1}`), h("p", text)]);
    const told = h("section.card", h("h2", "The story"), h("div.lines", plotLines(story), endings));
    const kicker = h("span.kicker", `Verdict of ${story.model}`);
    const verdict = h("section.card", kicker, verdictSummary(story), figure("breakdown", breakdownBars(story)));
    const inside = story.shares && h("section", h("h2", "Look inside"), insideTab(story));
    return h("article", h("div.pair", told, verdict), withHighlights(story, inside));
  }
  const start = button("Start presenting", () => presentStories(root, stories), { class: "primary" });
  fill(root, h("div.toolbar", h("h1", talk ? "A DEMN talk" : "A DEMN explanation"), start), stories.map(article));
  document.body.append(root);
  if (talk) presentStories(root, stories);
}

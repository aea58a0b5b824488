// The downloaded file, which has no server.
import { breakdownBars } from "../../shared/static/charts.js";
import { button, fill, h } from "../../shared/static/dom.js";
import { withHighlights } from "../../shared/static/highlights.js";
import { figure } from "../../shared/static/save.js";
import { verdictSummary } from "../../shared/static/verdict.js";
import { insideTab } from "./inside.js";
import { presentStories } from "./presenter.js";

/** @param {{stories: Explanation[], talk: boolean}} data */
export function standalone({ stories, talk }) {
  const root = h("main.demn");
  const article = (story) =>
    h(
      "article",
      h(
        "div.pair",
        h(
          "section.card",
          h("h2", "The story"),
          h(
            "div.lines",
            h("b.tag.exposition", "Exposition"),
            h("p", story.plot.slice(0, -1).join(" ")),
            h("b.tag.climax", "Climax"),
            h("p", story.plot.at(-1)),
            story.options.map((text, n) => [h(`b.tag.e${n + 1}`, `Ending ${n + 1}`), h("p", text)]),
          ),
        ),
        h(
          "section.card",
          h("span.kicker", `Verdict of ${story.model}`),
          verdictSummary(story),
          figure("breakdown", breakdownBars(story)),
        ),
      ),
      withHighlights(
        story,
        !talk &&
          h(
            "section",
            h("h2", "Look inside"),
            insideTab(story, [], () => {}),
          ),
      ),
    );
  fill(
    root,
    h(
      "div.toolbar",
      h("h1", talk ? "A DEMN talk" : "A DEMN explanation"),
      button("Start presenting", () => presentStories(root, stories), { class: "primary" }),
    ),
    stories.map(article),
  );
  document.body.append(root);
  if (talk) presentStories(root, stories);
}

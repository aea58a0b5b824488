// A download, a gallery or a notebook's frame, none of which has a server.
import { fill, h, primary } from "../../shared/static/dom.js";
import { withHighlights } from "../../shared/static/highlights.js";
import { presentStories } from "../../shared/static/story-slides.js";
import { insideTab } from "./inside.js";
import { solvedStory } from "./solved.js";

/** @param {Explanation} story */
function article(story, isFolded) {
  const { element, showEffects } = solvedStory(story);
  if (story.effects) showEffects({ effects: story.effects, paused: true });
  const more = withHighlights(story, story.shares && h("section", h("h2", "Look inside"), insideTab(story)));
  return h(
    "article",
    element,
    isFolded ? h("details", h("summary", "What it kept, and how it made up its mind"), more) : more,
  );
}

/** @param {{stories: Explanation[], talk: boolean, bare: boolean}} data */
export function standalone({ stories, talk, bare }) {
  const root = h("main.demn.explore");
  const start = primary("Start presenting", () => presentStories(root, stories));
  const pitch = h("p.pitch", "What DEMN, a neural network, picks for each story, and why.");
  const head = h("header.toolbar.intro", h("div", h("h1", talk ? "A DEMN talk" : "Which ending fits?"), pitch), start);
  fill(
    root,
    !bare && head,
    stories.map((story) => article(story, stories.length > 1)),
  );
  document.body.append(root);
  if (talk) presentStories(root, stories);
}

// A story as slides, from the plot to the verdict.
import { breakdownBars } from "../../shared/static/charts.js";
import { h } from "../../shared/static/dom.js";
import {
  countRead,
  endingLabel,
  memoryLegend,
  memoryRows,
  partsOf,
  shadedText,
  turnName,
  weightLegend,
} from "../../shared/static/prose.js";
import { slideshow } from "../../shared/static/slideshow.js";
import { verdictSummary } from "../../shared/static/verdict.js";
import { strongestLink } from "./architecture.js";

/** @param {Explanation} story */
function slidesOf(story) {
  const { climax, options } = partsOf(story);
  const both = (render) =>
    h(
      "div.both",
      [0, 1].map((ending) => h("div.card", render(ending))),
    );
  const plot = (extra = "") =>
    h(
      `div.lines${extra}`,
      h("b.tag.exposition", "Exposition"),
      h("p", story.plot.slice(0, -1).join(" ")),
      h("b.tag.climax", "Climax"),
      h("p", story.plot.at(-1)),
    );
  const matching = (ending) => {
    const rows = story.endings[ending].climax;
    const received = climax.map((_, n) => rows.reduce((sum, row) => sum + row[n], 0) / countRead(options[ending]));
    return [
      endingLabel(story, ending),
      shadedText([climax], received, "climax"),
      h("p.small", `Strongest link: ${strongestLink(rows, options[ending], climax)}`),
    ];
  };
  const turnSlide = (turn) => [
    `Memory: ${turnName(story, turn).toLowerCase()}`,
    () => [
      both((ending) => [
        h(`b.tag.e${ending + 1}`, `Ending ${ending + 1}`),
        memoryRows(story, ending, [...Array(turn + 1).keys()]),
      ]),
      memoryLegend(story),
    ],
  ];
  return [
    ["The plot", () => plot()],
    ["Which ending would you pick?", () => [plot(".quiet"), both((ending) => endingLabel(story, ending))]],
    [
      "Matching: where each ending looks in the climax",
      () => [both(matching), weightLegend("climax", "Attention, in even shares")],
    ],
    [
      "Distillation: what it kept of the exposition",
      () => [
        both((ending) => [
          h(`b.tag.e${ending + 1}`, `Read with ending ${ending + 1}`),
          shadedText(story.sentences.slice(0, -3), story.endings[ending].distillation, "exposition"),
        ]),
        weightLegend("exposition"),
      ],
    ],
    ...story.views.map((_, turn) => turnSlide(turn)),
    [`The verdict of ${story.model}`, () => [verdictSummary(story), breakdownBars(story)]],
  ].map(([title, body]) => ({ title, body }));
}

export function presentStories(root, stories) {
  const slides = stories.flatMap((story, place) =>
    slidesOf(story).map((slide, step, { length }) => ({
      ...slide,
      where: `${stories.length > 1 ? `Story ${place + 1} of ${stories.length} · ` : ""}Step ${step + 1} of ${length}`,
    })),
  );
  slideshow(root, slides);
}

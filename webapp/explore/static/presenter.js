// A story as slides, from the plot to the verdict.
import { breakdownBars } from "../../shared/static/charts.js";
import { h, small } from "../../shared/static/dom.js";
import {
  countRead,
  endingLabel,
  memoryLegend,
  memoryTable,
  partsOf,
  shadedExposition,
  shadedText,
  turnName,
  weightLegend,
} from "../../shared/static/prose.js";
import { slideshow } from "../../shared/static/slideshow.js";
import { verdictSummary } from "../../shared/static/verdict.js";
import { strongestLink } from "./architecture.js";

/** @param {Explanation} story */
const plotLines = ({ plot }) => [
  [h("b.tag.exposition", "Set-up"), h("p", plot.slice(0, -1).join(" "))],
  [h("b.tag.climax", "Last sentence"), h("p", plot.at(-1))],
];

/** @param {Explanation} story */
function slidesOf(story) {
  const { climax, options } = partsOf(story);
  const both = (render) => h("div.both", h("div.card", render(0)), h("div.card", render(1)));
  const plot = (extra = "") => h(`div.lines${extra}`, plotLines(story));
  const matching = (ending) => {
    const rows = story.endings[ending].climax;
    const received = climax.map((_, n) => rows.reduce((sum, row) => sum + row[n], 0) / countRead(options[ending]));
    return [
      endingLabel(story, ending),
      shadedText([climax], received, "climax"),
      small(`Strongest link: ${strongestLink(rows, options[ending], climax)}`),
    ];
  };
  const turnSlide = (turn) => [
    `Memory: ${turnName(story, turn).toLowerCase()}`,
    () => [memoryTable(story, [...Array(turn + 1).keys()]), memoryLegend(story)],
  ];
  return [
    ["The plot", () => plot()],
    ["Which ending would you pick?", () => [plot(".quiet"), both((ending) => endingLabel(story, ending))]],
    [
      "Matching: where each ending looks in the last sentence",
      () => [both(matching), weightLegend("climax", "Attention")],
    ],
    [
      "Distillation: what it kept of the set-up",
      () => [
        both((ending) => [
          h(`b.tag.e${ending + 1}`, `Read with ending ${ending + 1}`),
          shadedExposition(story, story.endings[ending].distillation),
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

// The presenter view. It holds all its stories, so that no step waits for the server.
import { strongestLink } from "./architecture.js";
import { breakdownBars } from "./charts.js";
import { button, fill, h } from "./dom.js";
import { countRead, endingLabel, memoryLegend, memoryRows, partsOf, shadedText, turnName, weightLegend } from "./prose.js";
import { verdictSummary } from "./verdict.js";

const FORWARD = ["ArrowRight", "ArrowDown", "PageDown", " "];
const BACK = ["ArrowLeft", "ArrowUp", "PageUp", "Backspace"];

function slidesOf(story) {
  const { climax, options } = partsOf(story);
  const both = (render) => h("div.both", [0, 1].map((ending) => h("div.card", render(ending))));
  const plot = (extra = "") => h(`div.lines${extra}`,
    h("b.tag.exposition", "Exposition"), h("p", story.plot.slice(0, -1).join(" ")),
    h("b.tag.climax", "Climax"), h("p", story.plot.at(-1)));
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
      both((ending) => [h(`b.tag.e${ending + 1}`, `Ending ${ending + 1}`), memoryRows(story, ending, [...Array(turn + 1).keys()])]),
      memoryLegend(story),
    ],
  ];
  return [
    ["The plot", () => plot()],
    ["Which ending would you pick?", () => [plot(".quiet"), both((ending) => endingLabel(story, ending))]],
    ["Matching: where each ending looks in the climax", () => [both(matching), weightLegend("climax", "Attention, in even shares")]],
    ["Distillation: what it kept of the exposition", () => [
      both((ending) => [
        h(`b.tag.e${ending + 1}`, `Read with ending ${ending + 1}`),
        shadedText(story.sentences.slice(0, -3), story.endings[ending].distillation, "exposition"),
      ]),
      weightLegend("exposition"),
    ]],
    ...story.views.map((_, turn) => turnSlide(turn)),
    [`The verdict of ${story.model}`, () => [verdictSummary(story), breakdownBars(story)]],
  ].map(([title, body]) => ({ title, body }));
}

/** The largest type at which the slide fits. */
function fit(stage) {
  let [low, high] = [4, innerHeight / 15];
  while (high - low > 0.25) {
    const size = (low + high) / 2;
    stage.style.fontSize = `${size}px`;
    if (stage.scrollHeight > stage.clientHeight || stage.scrollWidth > stage.clientWidth) high = size;
    else low = size;
  }
  stage.style.fontSize = `${low}px`;
}

export function presentStories(root, stories) {
  const slides = stories.flatMap((story, place) =>
    slidesOf(story).map((slide, step, { length }) => ({
      ...slide,
      where: `${stories.length > 1 ? `Story ${place + 1} of ${stories.length} · ` : ""}Step ${step + 1} of ${length}`,
    })));
  const [title, stage, where] = [h("h2", { "aria-live": "polite" }), h("div.stage"), h("span.where")];
  let at = 0;

  function go(to) {
    at = Math.max(0, Math.min(slides.length - 1, to));
    fill(title, slides[at].title);
    fill(stage, h("div.slide", slides[at].body()));
    fill(where, slides[at].where);
    fit(stage);
  }

  function onkeydown(event) {
    event.stopPropagation(); // keeps the page's own shortcuts out of the talk
    if (event.key === " " && event.target.matches("button")) return;
    const to = FORWARD.includes(event.key) ? at + 1 : BACK.includes(event.key) ? at - 1 : { Home: 0, End: slides.length }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    go(to);
  }

  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : screen.requestFullscreen());
  const screen = h("div.screen", { tabindex: -1, autofocus: true }, title, stage,
    h("div.controls", where,
      button("◂ Back", () => go(at - 1)), button("Next ▸", () => go(at + 1)),
      document.fullscreenEnabled && button("Full screen", fullScreen), button("Close", () => dialog.close())));
  const dialog = h("dialog.presenter", { "aria-label": "Presenter view", onkeydown, onclose: () => dialog.remove() }, screen);
  root.append(dialog);
  dialog.showModal();
  new ResizeObserver(() => fit(stage)).observe(screen);
  go(0);
}

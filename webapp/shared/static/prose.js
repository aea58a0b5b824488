// A story's own text, shaded in place. Every scale here is fixed: none stretches to fit a story.
import { h } from "./dom.js";
import { percent } from "./format.js";

const FULL_WEIGHT = 8; // times the even share

export const partsOf = ({ sentences }) => ({
  exposition: sentences.slice(0, -3).flat(),
  climax: sentences.at(-3),
  options: sentences.slice(-2),
});

/** @param {Explanation} story */
export const turnName = (story, turn) => `Turn ${turn + 1} · ${story.views[turn]}`;
export const countRead = (words) => words.filter((word) => word.read).length;
export const weightShade = (weight, words) => Math.min(1, (weight * countRead(words)) / FULL_WEIGHT);

/** The bar under a word carries the same value as its colour. */
export function wordSpan(word, shade = 0, properties = {}) {
  const attributes = { "data-n": word.n, style: `--shade:${shade}`, ...properties };
  const element = h("span.word", attributes, word.text, h("i.bar"));
  element.classList.toggle("unknown", !word.known);
  return element;
}

/** Sentences as running text, with the spaces that were typed. */
export const flow = (sentences, render) =>
  sentences.map((words, place) => [place > 0 && " ", words.map((word) => [word.gap, render(word)])]);

export const shadedText = (sentences, weights, tone) => {
  const words = sentences.flat();
  const render = (word) => {
    const weight = weights[word.n - words[0].n];
    const title = word.read && percent(weight, 1);
    return wordSpan(word, weightShade(weight, words), { "data-value": weight, title });
  };
  return h(`p.prose.${tone}`, flow(sentences, render));
};

/**
 * An ending's words in aligned rows, one a turn, which wrap together.
 * @param {Explanation} story
 */
export function memoryRows(story, ending, turns) {
  const { memory } = story.endings[ending];
  const words = partsOf(story).options[ending];
  const columns = words.map((word, place) =>
    h(
      "span.column",
      { "data-n": word.n, "data-joined": place > 0 && !word.gap && word.text.length === 1 },
      turns.map((turn) => {
        const size = memory[turn][place];
        return wordSpan(word, Math.min(1, size / story.memoryScale), { "data-value": size, "data-turn": turn });
      }),
    ),
  );
  // The labels repeat for as many lines as the words could wrap to; the rest are clipped.
  const labels = () =>
    h(
      "span.column",
      turns.map((turn) => h("span", `turn ${turn + 1}`)),
    );
  const gutter = h("div.gutter", { "aria-hidden": "true" });
  const rows = h(`div.rows.e${ending + 1}`, gutter, columns);
  new ResizeObserver(() => {
    const lines = new Set(columns.map((column) => column.offsetTop)).size;
    gutter.replaceChildren(...Array.from({ length: lines }, labels));
  }).observe(rows);
  return rows;
}

function legend(tone, title, steps) {
  const swatch = ([text, shade]) => h("span.word", { style: `--shade:${shade}` }, text, h("i.bar"));
  return h(`p.legend.${tone}`, title, steps.map(swatch));
}

export const weightLegend = (tone, title = "Weight, in even shares") =>
  legend(
    tone,
    title,
    [0, 1, 2, 4, FULL_WEIGHT].map((times) => [
      `${times}×${times === FULL_WEIGHT ? " or more" : ""}`,
      times / FULL_WEIGHT,
    ]),
  );

export const memoryLegend = ({ memoryScale }) =>
  legend(
    "option",
    "Size of the memory",
    [0, 0.25, 0.5, 0.75, 1].map((shade) => [
      `${(shade * memoryScale).toFixed(2)}${shade === 1 ? " or more" : ""}`,
      shade,
    ]),
  );

/** @param {Explanation} story */
export const endingLabel = (story, ending) =>
  h("p.ending-label", h(`b.tag.e${ending + 1}`, `Ending ${ending + 1}`), " ", story.options[ending]);

/** @param {Word[]} words */
export const plainWords = (words) => flow([words], (word) => wordSpan(word));

/** @param {Explanation} story */
export const shadedExposition = (story, weights) => shadedText(story.sentences.slice(0, -3), weights, "exposition");

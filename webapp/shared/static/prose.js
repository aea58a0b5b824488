// A story's own text, shaded in place. Every scale here is fixed: none stretches to fit a story.
import { h } from "./dom.js";
import { largest, percent, quote, verdictChip } from "./format.js";

const FULL_WEIGHT = 8; // times the even share
const [FULL_EFFECT, FULL_SUPPORT] = [3, 1]; // points, which are log-odds
const FLAT = 0.07; // a fainter shade is left out

export const partsOf = ({ sentences }) => ({
  exposition: sentences.slice(0, -3).flat(),
  climax: sentences.at(-3),
  options: sentences.slice(-2),
});

/** @param {Explanation} story */
export const turnName = (story, turn) => `Turn ${turn + 1} · ${story.views[turn]}`;
export const countRead = (words) => words.filter((word) => word.read).length;
export const weightShade = (weight, words) => Math.min(1, (weight * countRead(words)) / FULL_WEIGHT);

/** The largest cell of an attention matrix, as words. A word that finds itself shows nothing, so comes last. */
export function strongestLink(matrix, rows, columns) {
  const isSame = (r, c) => rows[r].text.toLowerCase() === columns[c].text.toLowerCase();
  const ranked = matrix.map((values, r) => values.map((value, c) => (isSame(r, c) ? value / 1000 : value)));
  const row = largest(ranked.map((values) => Math.max(...values)));
  const column = largest(ranked[row]);
  return `${quote(rows[row])} → ${quote(columns[column])} ${percent(matrix[row][column])}`;
}

/** The bar under a word carries the same value as its colour. */
export function wordSpan(word, shade = 0, properties = {}) {
  const attributes = { "data-n": word.n, style: `--shade:${shade}`, ...properties };
  const element = h("span.word", attributes, word.text, h("i.bar"));
  element.classList.toggle("unknown", !word.known);
  return element;
}

export const spaced = (sentences) => sentences.map((sentence) => [sentence, " "]);

/** Sentences as running text, with the spaces that were typed. A mark never wraps away from its word. */
export const flow = (sentences, render) =>
  sentences.map((words, place) => {
    const runs = [];
    for (const word of words) word.gap || !runs.length ? runs.push([word]) : runs.at(-1).push(word);
    const draw = (run) => [run[0].gap, run.length > 1 ? h("span.together", run.map(render)) : render(run[0])];
    return [place > 0 && " ", runs.map(draw)];
  });

/** Shades a word by the points that it gives ending 1, or takes from it. Ending 2's bar is dashed. */
export function lean(element, points, full = FULL_EFFECT) {
  const shade = Math.min(1, Math.abs(points) / full);
  element.style.setProperty("--shade", shade < FLAT ? 0 : shade);
  element.classList.toggle("e1", points > 0);
  element.classList.toggle("e2", points < 0);
  element.classList.add("leaning");
  return element;
}

export const pointsText = (points) =>
  Math.abs(points) < 0.005 ? "no effect" : `${Math.abs(points).toFixed(2)} points for ending ${points > 0 ? 1 : 2}`;

export function leanLegend(title, full = FULL_EFFECT) {
  const swatch = (ending) =>
    lean(wordSpan({ text: `ending ${ending}`, known: true }), ending === 1 ? full : -full, full);
  return h(
    "p.legend.inline",
    `${title} `,
    swatch(1),
    " or ",
    swatch(2),
    ` (full colour: ${full} ${full === 1 ? "point" : "points"}).`,
  );
}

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
 * An ending's words after one turn: for it and against it, or else by the size of their memory.
 * @param {Explanation} story
 */
function memoryLine(story, ending, turn) {
  const { memory, support } = story.endings[ending];
  const words = partsOf(story).options[ending];
  function render(word) {
    const value = (support ?? memory)[turn][word.n - words[0].n];
    const element = wordSpan(word, Math.min(1, value / story.memoryScale), { "data-value": value });
    return support ? lean(element, ending ? -value : value, FULL_SUPPORT) : element;
  }
  return h("p.prose.option", { "data-ending": ending, "data-turn": turn }, flow([words], render));
}

/**
 * A row for each turn. Only a network with `support` was trained to give a verdict after each.
 * @param {Explanation} story
 */
export function memoryTable(story, turns) {
  const row = (turn) =>
    h(
      "div.turn",
      h("div.when", h("b", `Turn ${turn + 1}`), story.endings[0].support && verdictChip(story.turnMargins[turn])),
      [0, 1].map((ending) => h("div.held", h(`b.number.e${ending + 1}`, ending + 1), memoryLine(story, ending, turn))),
    );
  return h("div.turns", turns.map(row));
}

function legend(tone, title, steps) {
  const swatch = ([text, shade]) => wordSpan({ text, known: true }, shade);
  return h(`p.legend.${tone}`, title, h("span.scale", steps.map(swatch)));
}

export const weightLegend = (tone, title = "Weight") =>
  legend(tone, title, [
    ["average", 1 / FULL_WEIGHT],
    ["twice that", 2 / FULL_WEIGHT],
    ["4 times", 4 / FULL_WEIGHT],
    [`${FULL_WEIGHT}+ times`, 1],
  ]);

/** @param {Explanation} story */
export const memoryLegend = ({ memoryScale, endings }) =>
  endings[0].support
    ? leanLegend("Words count for", FULL_SUPPORT)
    : legend(
        "option",
        "Size of the memory",
        [0.25, 0.5, 0.75, 1].map((shade) => [`${(shade * memoryScale).toFixed(2)}${shade === 1 ? "+" : ""}`, shade]),
      );

/** @param {Word[]} words */
export const plainWords = (words) => flow([words], (word) => wordSpan(word));

/** @param {Explanation} story */
const meanWeights = ({ endings: [first, second] }) =>
  first.distillation.map((weight, n) => (weight + second.distillation[n]) / 2);

/**
 * By the mean of both endings' weights, unless given others.
 * @param {Explanation} story
 */
export const shadedExposition = (story, weights = meanWeights(story)) =>
  shadedText(story.sentences.slice(0, -3), weights, "exposition");

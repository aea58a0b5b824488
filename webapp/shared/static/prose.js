// A story's own text, shaded in place. Every scale here is fixed: none stretches to fit a story.
import { h } from "./dom.js";
import { counted, largest, percent, quote, verdictChip } from "./format.js";

const FULL_WEIGHT = 8; // times the even share
const [FULL_EFFECT, FULL_SUPPORT] = [3, 1]; // points, which are log-odds
const FLAT = 0.07; // a fainter shade is left out

export const partsOf = ({ sentences }) => ({
  exposition: sentences.slice(0, -3).flat(),
  climax: sentences.at(-3),
  options: sentences.slice(-2),
});

/**
 * What one ending's pass through the network reads, and its trace.
 * @param {Explanation} story
 */
export function passOf(story, ending) {
  const parts = partsOf(story);
  return { ...parts, option: parts.options[ending], trace: story.endings[ending], tone: `e${ending + 1}` };
}

/** @param {Explanation} story */
export const turnName = (story, turn) => `Turn ${turn + 1} · ${story.views[turn]}`;
export const countRead = (words) => words.filter((word) => word.read).length;
export const wordCount = (words) => counted(countRead(words), "word");
export const weightShade = (weight, words) => Math.min(1, (weight * countRead(words)) / FULL_WEIGHT);

export const heaviestWord = (words, weights) => `${quote(words[largest(weights)])} ${percent(Math.max(...weights))}`;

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

/** Text that is shaded like a word, though it is none of the story's. */
export const swatch = (text, shade, properties) => wordSpan({ text, known: true }, shade, properties);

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
  const [first, second] = [lean(swatch("ending 1"), full, full), lean(swatch("ending 2"), -full, full)];
  return h("p.legend.inline", `${title} `, first, " or ", second, ` (full colour: ${counted(full, "point")}).`);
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
  const { option, trace } = passOf(story, ending);
  function render(word) {
    const place = word.n - option[0].n;
    const value = (trace.support ?? trace.memory)[turn][place];
    const element = wordSpan(word, Math.min(1, value / story.memoryScale), { "data-value": value });
    element.style.setProperty("--along", `${place / option.length}`); // a slide lights the words in turn
    return trace.support ? lean(element, ending ? -value : value, FULL_SUPPORT) : element;
  }
  return h("p.prose.option", { "data-ending": ending, "data-turn": turn }, flow([option], render));
}

/**
 * A row for each turn. Only a network with `support` was trained to give a verdict after each.
 * @param {Explanation} story
 */
export function memoryTable(story) {
  const row = (_view, turn) =>
    h(
      "div.turn",
      h("div.when", h("b", `Turn ${turn + 1}`), story.endings[0].support && verdictChip(story.turnMargins[turn])),
      [0, 1].map((ending) => h("div.held", h(`b.number.e${ending + 1}`, ending + 1), memoryLine(story, ending, turn))),
    );
  return h("div.turns", story.views.map(row));
}

const legend = (tone, title, swatches) => h(`p.legend.${tone}`, title, h("span.scale", swatches));

export function weightLegend(tone, title = "Weight") {
  const times = (name, count) => swatch(name, count / FULL_WEIGHT);
  const most = swatch(`${FULL_WEIGHT}+ times`, 1);
  return legend(tone, title, [times("average", 1), times("twice that", 2), times("4 times", 4), most]);
}

/** @param {Explanation} story */
export function memoryLegend({ memoryScale, endings }) {
  if (endings[0].support) return leanLegend("Words count for", FULL_SUPPORT);
  const size = (shade) => swatch(`${(shade * memoryScale).toFixed(2)}${shade === 1 ? "+" : ""}`, shade);
  return legend("option", "Size of the memory", [0.25, 0.5, 0.75, 1].map(size));
}

/** @param {Explanation} story */
const meanWeights = ({ endings: [first, second] }) =>
  first.distillation.map((weight, n) => (weight + second.distillation[n]) / 2);

/**
 * By the mean of both endings' weights, unless given others.
 * @param {Explanation} story
 */
export const shadedExposition = (story, weights = meanWeights(story)) =>
  shadedText(story.sentences.slice(0, -3), weights, "exposition");

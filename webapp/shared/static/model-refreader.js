// The Referential Reader: the memory cells through time, and the coreference matrix.

import { h, small } from "./dom.js";
import { largest, listed, marked, quote } from "./format.js";
import { until } from "./frame.js";
import { amount, columnHead, grid, scale, scroller, shading, stepCell, unknownNote } from "./model-parts.js";

const PIECES_ON_A_SLIDE = 13;
const PIECES_IN_THE_MATRIX = 13;
const NOTABLE = 0.1; // a gate that is worth a sentence
const OPEN = 0.5;

const label = ({ text, continues }) => `${continues ? "·" : ""}${text}`;

/** The runs of words that are linked to a piece at the threshold or above, the strongest first. */
function linkedTo({ pieces, links, threshold }, place, among = (_n) => true) {
  const words = [];
  pieces.forEach((piece, n) => {
    if (!piece.continues) words.push({ text: piece.word, link: 0 });
    if (among(n)) words.at(-1).link = Math.max(words.at(-1).link, links[place][n]);
  });
  const runs = [];
  words.forEach(({ text, link }, n) => {
    if (link < threshold) return;
    const run = words[n - 1]?.link >= threshold && runs.pop();
    runs.push(run ? { text: `${run.text} ${text}`, link: Math.max(run.link, link) } : { text, link });
  });
  return runs.sort((a, b) => b.link - a.link);
}

const pronounsOf = ({ pieces }) => [...pieces.keys()].filter((n) => pieces[n].pronoun && !pieces[n].continues);

/** The names and nouns that a pronoun is linked to, each once. */
const referents = (answer, place) =>
  linkedTo(answer, place, (n) => !answer.pieces[n].pronoun).filter(
    ({ text }, n, all) => all.findIndex((other) => other.text === text) === n,
  );

/** The mention that a cell took in last before a piece: the word that overwrote it, and those that went on with it. */
function heldBefore({ pieces, overwrite, update }, cell, place) {
  const start = overwrite[cell].findLastIndex((gate, n) => n < place && gate >= OPEN);
  if (start < 0) return "";
  const words = [pieces[start].word];
  for (let n = start + 1; n < place && update[cell][n] >= OPEN && !pieces[n].pronoun; n++)
    if (!pieces[n].continues) words.push(pieces[n].word);
  return words.join(" ");
}

function resolved(answer) {
  const outcomes = pronounsOf(answer)
    .slice(0, 4)
    .map((n) => {
      const names = referents(answer, n).slice(0, 2);
      return `“${answer.pieces[n].word}” to ${names.length ? listed(names.map((name) => `${quote(name)} (${name.link.toFixed(2)})`)) : "no name or noun"}`;
    });
  return outcomes.length
    ? `It links ${outcomes.join("; ")}.`
    : "The text has no “he”, “she”, “it”, “they” or form of them, so there is no pronoun to resolve.";
}

/** A Winograd schema's right answer, against the pronoun's strongest link. */
function schemaLine(answer, truth) {
  const [best] = referents(answer, pronounsOf(answer)[0]);
  const isRight = best?.text.split(" ").includes(truth);
  const mark = marked(isRight, `“${truth}” is right, but try its twin`, `the answer is “${truth}”`);
  const caveat = " Only knowledge of the world settles this Winograd schema, and on those the reader is near chance.";
  return h("p.schema", mark, caveat);
}

function says(answer, step) {
  const piece = answer.pieces[step];
  if (!piece) return resolved(answer);
  const [overwrites, updates] = [answer.overwrite, answer.update].map((cells) => cells.map((gates) => gates[step]));
  const o = largest(overwrites);
  const lost = overwrites[o] >= OPEN && heldBefore(answer, o, step);
  const updated = [...updates.keys()].filter((cell) => updates[cell] >= NOTABLE);
  const earlier = linkedTo(answer, step, (n) => n < step).slice(0, updated.length);
  const deeds = [
    overwrites[o] >= NOTABLE &&
      `overwrites cell ${o + 1}, the less salient (${overwrites[o].toFixed(2)})${lost ? `, which forgets “${lost}”` : ""}`,
    updated.length > 0 &&
      `updates ${listed(updated.map((cell) => `cell ${cell + 1} (${updates[cell].toFixed(2)})`))}${earlier.length ? `, which links it to ${listed(earlier.map(quote))}` : ""}`,
  ].filter(Boolean);
  return `“${label(piece)}” ${deeds.length ? deeds.join(", and ") : "leaves the cells almost untouched, and their salience fades"}.`;
}

function timeline(answer, step, places) {
  const { pieces } = answer;
  const row = (cell, name, tone, render) =>
    h(
      `tr.${tone}`,
      h("th.part", { scope: "row" }, name === "overwrite" && h("b", `Cell ${cell + 1}`), " ", name),
      places.map((n) => stepCell(n, step, render(answer[name][cell][n], { [`data-${name}`]: cell }))),
    );
  const band = (value, properties) => h("span.band", shading(value, properties), h("i"), h("span", value.toFixed(2)));
  const head = (n) =>
    columnHead(label(pieces[n]), {
      class: !pieces[n].known && "unknown",
      "data-now": n === step,
      "data-unread": n > step,
    });
  const rows = (cell) => [
    row(cell, "overwrite", "climax", amount),
    row(cell, "update", "exposition", amount),
    row(cell, "salience", "option", band),
  ];
  const bodies = answer.salience.map((_, cell) => h("tbody", rows(cell)));
  return scroller("The memory cells, piece by piece", grid("timeline", [h("td.part"), places.map(head)], bodies));
}

/** A long text's matrix keeps the pronouns, and the pieces with the strongest links. */
function matrix({ pieces, links, threshold }, step) {
  if (pieces.length < 2) return null;
  const weight = (n) => Math.max(...links[n]) + pieces[n].pronoun;
  const kept = [...pieces.keys()]
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, PIECES_IN_THE_MATRIX)
    .sort((a, b) => a - b);
  const link = (i, j) => amount(links[i][j], { "data-pair": `${i} ${j}`, "data-linked": links[i][j] >= threshold });
  const heads = kept.slice(1).map((j) => columnHead(label(pieces[j]), { "data-now": j === step }));
  const cells = (i) => kept.slice(1).map((j) => stepCell(j, step, i < j && link(i, j)));
  const rows = kept.slice(0, -1).map((i) => h("tr", h("th.part", { scope: "row" }, label(pieces[i])), cells(i)));
  const part =
    kept.length < pieces.length ? ` It shows the ${kept.length} most linked of ${pieces.length} pieces.` : "";
  return [
    scroller("The coreference matrix", grid("matrix.exposition", [h("td.part"), heads], h("tbody", rows))),
    small(
      `How strongly a column's piece refers to a row's. These are not probabilities: ${threshold} or more counts as a link, and is boxed.${part}`,
    ),
  ];
}

export default {
  title: "Referential Reader",
  idea: "The task is to find whom or what a pronoun refers to. The reader has room for just two entities: a new one overwrites the less salient cell, and a later mention updates the cell that it refers to.",
  fields: [{ label: "Text", long: true }],
  steps: ({ pieces }) => pieces.length + 1,
  says,

  notes: ({ pieces }) => [
    unknownNote(pieces, "read as BERT's [UNK]"),
    "BERT has seen the whole text, so the reader can pass over a name or noun to keep a cell for one that comes up again.",
    "Its paper trains it on GAP alone. This one was also taught, on short texts generated from model-written templates, which words are mentions and their whole chains, with “it” and “they”.",
  ],

  draw(answer, step, { example, presenting }) {
    const all = [...answer.pieces.keys()];
    const schema = example?.truth && until(step === all.length, schemaLine(answer, example.truth));
    if (!presenting)
      return [
        schema,
        timeline(answer, step, all),
        h("h3", "Coreference matrix"),
        matrix(answer, step),
        scale("Gates and links"),
      ];
    if (step === all.length) return [matrix(answer, step), schema];
    const first = Math.max(0, step + 1 - PIECES_ON_A_SLIDE);
    return timeline(answer, step, all.slice(first, first + PIECES_ON_A_SLIDE));
  },
};

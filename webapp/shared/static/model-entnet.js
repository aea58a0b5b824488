// A column for each entity's memory, and a step for each sentence.

import { h, small } from "./dom.js";
import { chance, listed } from "./format.js";
import { until } from "./frame.js";
import {
  amount,
  answerLine,
  columnHead,
  grid,
  PUZZLE_FIELDS,
  readingNotes,
  scale,
  scroller,
  sentenceHead,
  spoken,
  storyHead,
  UNSAID,
} from "./model-parts.js";

const ROWS_ON_A_SLIDE = 6;
const EMPTY = [UNSAID, "nobody", "nothing"];
const wordAt = (replies, n) => replies[n]?.guesses[0].word ?? UNSAID;
const inPlace = (word) => `${word === "home" ? "at" : "in"} ${word}`;
const linkOf = (entity) => (word) => `${entity.thing ? "carried by" : "carrying"} ${word}`;
const phrase = (word, wording) => (EMPTY.includes(word) ? "" : wording(word));

/** What an entity's slot says after sentence n, such as "in kitchen, carrying milk". */
const stateAt = (entity, n) =>
  [phrase(wordAt(entity.where, n), inPlace), phrase(wordAt(entity.links, n), linkOf(entity))]
    .filter(Boolean)
    .join(", ");

function says({ entities }, step) {
  const open = entities.filter(({ gates }) => gates[step] >= 0.5).map(({ name }) => name);
  const changed = entities.filter((entity) => entity.where && stateAt(entity, step) !== stateAt(entity, step - 1));
  const gates = open.length
    ? `opens the gate${open.length > 1 ? "s" : ""} of ${listed(open)}`
    : "opens no gate more than halfway";
  const news = changed.map((entity) => `${entity.name}: ${stateAt(entity, step) || "not said"}.`);
  return `Sentence ${step + 1} ${gates}. ${news.join(" ") || "No cell changes."}`;
}

/** One line of a cell. */
function decoded(kind, replies, truths, n, wording) {
  if (!replies.length) return null;
  const [word, truth] = [wordAt(replies, n), truths[n]];
  const { guesses, slot } = replies[n];
  const isWrong = truth !== undefined && truth !== word;
  return h(
    `span.${kind}${word === wordAt(replies, n - 1) || EMPTY.includes(word) ? "" : ".fresh"}`,
    { title: `${chance(guesses[0].chance)}, from the slot of ${slot}` },
    phrase(word, wording) || (kind === "place" ? "–" : ""),
    isWrong && h("span.badge.wrong", { title: `The story says: ${spoken(truth)}` }, "✗"),
  );
}

const state = (entity, n) =>
  h(
    "span.state",
    decoded("place", entity.where, entity.truths, n, inPlace),
    decoded("carry", entity.links, entity.true_links, n, linkOf(entity)),
  );

export default {
  title: "Entity network",
  idea: "The task is again to answer questions about a story, but after reading it only once. Each person and thing has a memory slot of its own, and a gate decides how far each sentence rewrites it.",
  fields: PUZZLE_FIELDS,
  steps: ({ sentences }) => sentences.length,
  says,

  notes: (answer) => [
    answer.coached
      ? "Beside each gate is what the network decodes from that slot alone: – for “not said”, and ✗ where the story says otherwise. A thing's gate opens a little whenever anyone moves. No slot sees another, so a thing must itself note where people are, to know its place when it is picked up."
      : "Beside each gate is the answer to “Where is …?” at that point: – for “not said”, and ✗ where the story says otherwise. To answer, the network may read any slot.",
    ...readingNotes(answer),
    answer.coached &&
      "Extra teaching: it learned from generated stories beside bAbI's, and was taught when each gate should open, what each slot should hold and which slot a question should read. The paper's network had only the answers.",
  ],

  draw(answer, step, { example, presenting }) {
    const { sentences, entities } = answer;
    const first = presenting ? Math.max(0, step + 1 - ROWS_ON_A_SLIDE) : 0;
    const places = [...sentences.keys()].slice(first, presenting ? first + ROWS_ON_A_SLIDE : undefined);
    const kind = (entity) => ({ class: entity.where ? "mover" : "room" });
    function cell(entity, n) {
      const gate = amount(entity.gates[n], { "data-gate": entity.name });
      return h("td", kind(entity), until(n <= step, h("span.slot", gate, entity.where && state(entity, n))));
    }
    const { guesses, slot } = answer.answers[step];
    const isLast = step === sentences.length - 1;
    const cells = (n) => entities.map((entity) => cell(entity, n));
    const row = (n) =>
      h("tr", { "data-now": n === step, "data-unread": n > step }, sentenceHead(sentences[n], n + 1), cells(n));
    const heads = [storyHead(), entities.map((entity) => columnHead(entity.name, kind(entity)))];
    const table = grid("entities.exposition", heads, h("tbody", places.map(row)));
    return [
      scroller("Each entity's gate and state, sentence by sentence", table),
      answerLine(answer.question, guesses, isLast ? (example?.truth ?? answer.truth) : null),
      small(`Asked after sentence ${step + 1}, and read mostly from the slot of ${slot}.`),
      scale("Gate"),
    ];
  },
};

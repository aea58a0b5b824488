// Slides 24 to 26: a column for each entity's memory, and a step for each sentence.

import { h, small } from "./dom.js";
import { chance } from "./format.js";
import {
  amount,
  answerLine,
  grid,
  listed,
  PUZZLE_FIELDS,
  scale,
  scroller,
  sentenceHead,
  standInNote,
  until,
} from "./model-parts.js";

const UNSAID = "?";
const ROWS_ON_A_SLIDE = 8;
const placeAt = ({ where }, n) => where[n]?.guesses[0].word ?? UNSAID;

function says({ entities }, step) {
  const open = entities.filter(({ gates }) => gates[step] >= 0.5).map(({ name }) => name);
  const moved = entities.filter(
    (entity) => entity.where && placeAt(entity, step) !== placeAt(entity, step - 1) && placeAt(entity, step) !== UNSAID,
  );
  const gates = open.length
    ? `opens the gate${open.length > 1 ? "s" : ""} of ${listed(open)}`
    : "opens no gate more than halfway";
  const news = moved.length
    ? `The memory now puts ${listed(moved.map((entity) => `${entity.name} in the ${placeAt(entity, step)}`))}.`
    : "The memory puts nobody in a new place.";
  return `Sentence ${step + 1} ${gates}. ${news}`;
}

function whereabouts(entity, n) {
  const [place, truth] = [placeAt(entity, n), entity.truths[n]];
  const { guesses, slot } = entity.where[n];
  const isWrong = truth !== undefined && truth !== place;
  const title = `${chance(guesses[0].chance)}, read mostly from the slot of ${slot}`;
  return h(
    `span.place${place === placeAt(entity, n - 1) ? "" : ".fresh"}`,
    { title, "data-entity": entity.name },
    place === UNSAID ? "–" : place,
    isWrong && h("span.badge.wrong", { title: `The story says: ${truth}` }, "✗"),
  );
}

export default {
  title: "Entity network",
  slides: "24 to 26",
  idea: "The task is again to answer questions about a story, but after reading it only once. Each person, thing and room has a memory slot of its own, and a gate decides how far each sentence rewrites it.",
  fields: PUZZLE_FIELDS,
  steps: ({ sentences }) => sentences.length,
  says,

  notes: (answer) => [
    standInNote(answer),
    "Beside each gate is the answer to “Where is …?” at that point: – for “not said”, and ✗ where the story says otherwise. To answer, the network may read any slot.",
  ],

  draw(answer, step, { example, presenting }) {
    const { sentences, entities } = answer;
    const first = presenting ? Math.max(0, step + 1 - ROWS_ON_A_SLIDE) : 0;
    const places = [...sentences.keys()].slice(first, presenting ? first + ROWS_ON_A_SLIDE : undefined);
    const kind = (entity) => (entity.where ? ".mover" : ".room");
    const cell = (entity, n) =>
      h(
        `td${kind(entity)}`,
        until(
          n <= step,
          h("span.slot", amount(entity.gates[n], { "data-gate": entity.name }), entity.where && whereabouts(entity, n)),
        ),
      );
    const { guesses, slot } = answer.answers[step];
    const isLast = step === sentences.length - 1;
    const names = entities.map((entity) => h(`th${kind(entity)}`, { scope: "col" }, entity.name));
    const cells = (n) => entities.map((entity) => cell(entity, n));
    const row = (n) =>
      h("tr", { "data-now": n === step, "data-unread": n > step }, sentenceHead(sentences[n], n), cells(n));
    const heads = [h("th.said", { scope: "col" }, "Story"), names];
    const table = grid("entities.exposition", heads, h("tbody", places.map(row)));
    return [
      scroller("Each entity's gate and answer, sentence by sentence", table),
      answerLine(answer.question, guesses, (isLast && (example?.truth ?? answer.truth)) || null),
      small(`Asked after sentence ${step + 1}, and read mostly from the slot of ${slot}.`),
      scale("exposition", "Gate"),
    ];
  },
};

// Sentences × hops of attention, beside the true supporting facts.

import { h } from "./dom.js";
import { largest } from "./format.js";
import {
  amount,
  answerLine,
  columnHead,
  grid,
  PUZZLE_FIELDS,
  readingNotes,
  scale,
  sentenceHead,
  spoken,
  stepCell,
  storyHead,
} from "./model-parts.js";

const leftOver = (hop) => Math.max(0, 1 - hop.reduce((sum, weight) => sum + weight));

/** The writer's stars, or else the example's facts, or else those that the rules found. */
const supportOf = (answer, example) =>
  [answer.starred, example?.support, answer.support].find((facts) => facts?.length) ?? [];

function says({ hops, sentences, guesses }, step) {
  if (step === 0) return "Each sentence is stored in a slot, and the question becomes the first query.";
  if (step > hops.length)
    return `The query, with all that the hops added to it, gives the answer: ${spoken(guesses[0].word)}.`;
  const hop = hops[step - 1];
  const top = largest(hop);
  if (leftOver(hop) > hop[top])
    return `Hop ${step} finds little to read: ${leftOver(hop).toFixed(2)} of its attention rests on empty slots.`;
  return `Hop ${step} attends most to sentence ${top + 1}, and adds what it reads there to the query: “${sentences[top]}”`;
}

export default {
  title: "Memory network",
  idea: "The task is to answer a question about a short story, often from two or three facts together. The network keeps every sentence in memory and attends to them three times, each hop steered by what the last one found.",
  fields: PUZZLE_FIELDS,
  steps: ({ hops }) => hops.length + 2,
  says,

  notes: (answer, example) => [
    ...readingNotes(answer),
    !supportOf(answer, example).length &&
      "To mark the supporting facts of this question, start their lines with a star (*).",
    answer.coached &&
      "Extra teaching: beside bAbI it learned from generated stories that mix the kinds of question, and its hops were taught the supporting facts. The paper's network had only the answers.",
  ],

  draw(answer, step, { example }) {
    const { sentences, hops } = answer;
    const support = supportOf(answer, example);
    const cells = (weightIn) => hops.map((hop, k) => stepCell(k + 1, step, amount(weightIn(hop), { "data-hop": k })));
    function row(text, n) {
      const weights = cells((hop) => hop[n]);
      return h(
        "tr",
        sentenceHead(text, n + 1),
        h("td.support", support.includes(n) && h("span.badge", "yes")),
        weights,
      );
    }
    const hopHeads = hops.map((_, k) => columnHead(`Hop ${k + 1}`, { "data-now": step === k + 1 }));
    const heads = [storyHead(), columnHead("Support"), hopHeads];
    const rest = h("tr", sentenceHead("Empty slots"), h("td"), cells(leftOver));
    return [
      grid("hops.exposition", heads, h("tbody", sentences.map(row)), h("tfoot", rest)),
      answerLine(answer.question, answer.guesses, example?.truth ?? answer.truth, step > hops.length),
      scale("Attention"),
    ];
  },
};

// The slides that weigh two endings: the vote, the endings alone, and a twist.
import { h } from "./dom.js";
import { ANSWERS, chance, choiceOf, confidence, counted, firstProbability, percent, toneOf } from "./format.js";
import { appearing } from "./frame.js";
import { spaced } from "./prose.js";
import { inWords } from "./verdict.js";

export const plotText = (sentences) => h("p.narration", spaced(sentences));

const meter = (answer, share, text, leads) =>
  h(
    `span.gauge.${toneOf(answer)}`,
    { style: `--share:${100 * share}%`, "data-leads": leads, "data-short": share < 0.5 },
    h("i"),
    h("b", text),
  );

/** A column's cells: the model's chance for each ending. */
const chances = (margin) => (answer) => {
  const share = firstProbability(answer === "1" ? margin : -margin);
  return Number(answer) > 0 && meter(answer, share, chance(share), share > 0.5);
};

/**
 * The endings down the side, and a column for each opinion of them, from its own step on.
 * @param {{name: string, from: number, cell: (answer: string) => unknown}[]} columns
 */
export function endingTable(story, columns, step, { answers = ["1", "2"], right = null, cover = null } = {}) {
  const at = (row, column) => ({ style: `grid-area:${row + 2}/${column + 1}` });
  const label = (answer, row) =>
    h(
      `div.candidate.${toneOf(answer)}`,
      { ...at(row, 0), "data-right": String(right) === answer },
      Number(answer) ? [h("b.number", answer), h("span.text", story.options[row])] : ANSWERS[answer],
      String(right) === answer && h("b.tick.revealing", { role: "img", "aria-label": "the right ending" }, "✓"),
    );
  const opinion = ({ name, from, cell }, n) =>
    [
      h("b.column-name", at(-1, n + 1), name),
      ...answers.map((answer, row) => h("div.cell", { ...at(row, n + 1), "data-answer": answer }, cell(answer))),
    ].map((element) => appearing(element, from, step));
  const style = `--columns:${columns.length};--rows:${answers.length + 1}`;
  return h("div.ending-table", { style }, answers.map(label), columns.map(opinion), cover);
}

const sureOf = (margin) => `${confidence(margin)} for ending ${choiceOf(margin)}`;

function modelSays(story) {
  if (!story.margin) return `${inWords(story)}.`;
  return story.fitting
    ? `The model thinks that ${inWords(story).toLowerCase()}. Made to choose, it says ${sureOf(story.margin)}.`
    : `${inWords(story)}, at ${confidence(story.margin)}.`;
}

/** @param {Poll} poll */
function roomSays({ split, room, votes }) {
  if (!split) return "Counting…";
  if (!votes) return "Nobody voted.";
  if (!room) return `The room cannot decide: its ${counted(votes, "vote")} end in a tie.`;
  return `The room says “${ANSWERS[room].toLowerCase()}”, with ${split[room]} of ${counted(votes, "vote")}.`;
}

function answerSays({ answer, margin }, poll) {
  const model = choiceOf(margin) === answer;
  const room = poll?.room === String(answer);
  const points = model
    ? ["A point for the model.", "A point each."]
    : ["Neither the room nor the model had it.", "A point for the room."];
  const outcome = poll?.votes && poll.split ? points[Number(room)] : `The model is ${model ? "right" : "wrong"}.`;
  return `Ending ${answer} is the right one. ${outcome}`;
}

/**
 * The question, and then the room, the model and the right answer: those of them that there are.
 * @param {Explanation} story
 * @param {{poll?: Poll}} context
 */
export function vote(story, { poll }) {
  const votesFor = (answer) => {
    const share = poll.split && poll.votes ? poll.split[answer] / poll.votes : 0;
    return meter(answer, share, poll.split && percent(share), answer === poll.room);
  };
  const stages = [0, poll && 1, 2, story.answer && 3].filter(Number.isInteger);
  const takeaways = [
    () =>
      poll ? "Vote on your phone. You can change your mind until the vote closes." : "Hands up for 1, then for 2.",
    () => roomSays(poll),
    () => modelSays(story),
    () => answerSays(story, poll),
  ];
  return stages.map((stage) => ({
    title: "Which ending would you pick?",
    takeaway: takeaways[stage](),
    stage,
    body() {
      const model = { name: "The model", from: 2, cell: chances(story.margin) };
      const columns = poll ? [{ name: "The room", from: 1, cell: votesFor }, model] : [model];
      const answers = poll ? Object.keys(ANSWERS) : undefined;
      const options = { answers, right: stage === 3 && story.answer, cover: stage === 0 && poll?.counter() };
      return [plotText(story.plot), endingTable(story, columns, stage, options)];
    },
  }));
}

/**
 * @param {Explanation} story
 * @param {{scores?: Scores}} context
 */
export function endings(story, { scores }) {
  const { option } = story.breakdown;
  const outcome = story.answer ? (choiceOf(option) === story.answer ? ", and is right" : ", and is wrong") : "";
  const found = option ? `With no plot it says ${sureOf(option)}${outcome}.` : "With no plot it cannot choose.";
  const alone = scores?.endingsAlone;
  const overall = alone ? ` It gets ${percent(alone.value)} of test stories right that way.` : "";
  const hidden = story.plot.map((sentence) => h("span.withheld", { "aria-hidden": "true" }, sentence));
  const column = { name: "The model", from: 1, cell: chances(option) };
  return ["The plot is hidden. Can you still tell which ending was written to be wrong?", found + overall].map(
    (takeaway, step) => ({
      title: "The endings alone often give it away",
      takeaway,
      body: () => [
        plotText(hidden),
        endingTable(story, [column], step, { right: step === 1 && story.answer }),
        appearing(h("p.quiet", "Wrong endings, written to order, tend to be gloomier or off the subject."), 1, step),
      ],
    }),
  );
}

function twistSays(story, twin) {
  if (String([story.plot, story.options]) === String([twin.plot, twin.options]))
    return "Nothing has changed yet. Edit the story to give it a twist.";
  const [before, after] = [story, twin].map(({ margin }) => choiceOf(margin));
  if (!after) return "After the change it cannot choose.";
  if (before !== after) return `The verdict flips: it is now ${sureOf(twin.margin)}.`;
  const missed = twin.answer && story.answer && twin.answer !== story.answer ? " It has missed the twist." : "";
  return `The verdict does not flip: it is still ${sureOf(twin.margin)}.${missed}`;
}

/**
 * @param {Explanation} story
 * @param {{twin?: Explanation}} context
 */
export function twist(story, { twin = story }) {
  const sentence = (text, n, step) => {
    const old = story.plot[n];
    if (story.plot.includes(text)) return text;
    const gone = old && !twin.plot.includes(old) && h(step ? "del" : "span", old);
    return h("span.rewritten", gone, appearing(h("ins", text), 1, step));
  };
  const columns = [
    { name: "Before", from: 0, cell: chances(story.margin) },
    { name: "After", from: 2, cell: chances(twin.margin) },
  ];
  const takeaways = [modelSays(story), "Now the story changes. Will the model notice?", twistSays(story, twin)];
  return takeaways.map((takeaway, step) => ({
    title: "A plot twist",
    takeaway,
    body: () => [
      plotText(twin.plot.map((text, n) => sentence(text, n, step))),
      endingTable(step ? twin : story, columns, step, { right: [story.answer, null, twin.answer][step] }),
    ],
  }));
}

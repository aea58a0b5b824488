// A question on a phone: the story, four answers, and whatever has been revealed.

import { button, h } from "../../shared/static/dom.js";
import { ANSWERS, percent, toneOf } from "../../shared/static/format.js";

function outcome({ stage, answer }, vote) {
  if (stage === 0) return vote ? "Your vote is in. You can still change it." : "Tap your answer.";
  if (!vote) return "This vote has closed.";
  if (!answer) return "The vote has closed. Watch the screen.";
  return vote === answer ? "You were right." : `The right answer was ending ${answer}.`;
}

/** `sending` is an answer that the server has not yet acknowledged. */
export function ballot(question, vote, sending, onVote) {
  const { plot, endings, split, stage } = question;
  const total = split && Object.values(split).reduce((sum, count) => sum + count);
  function option([answer, name]) {
    const share = total && percent(split[answer] / total);
    const marks = [
      answer === vote && !sending && h("span", "Your vote"),
      answer === question.model && h("span", "The model"),
      answer === question.answer && h("span.correct", "✓ Right"),
    ];
    const text = endings[answer - 1];
    const label = [text && h("b.number", answer), h("span.text", text ?? name), total > 0 && h("b", share)];
    return button([label, stage > 0 && h("span.marks", marks)], () => onVote(answer), {
      class: toneOf(answer),
      style: `--share:${share || "0%"}`,
      disabled: stage > 0,
      "data-answer": answer,
      "aria-pressed": String(answer === (sending ?? vote)),
    });
  }
  return [
    h("p.plot", plot.join(" ")),
    h("div.ballot", Object.entries(ANSWERS).map(option)),
    h("p.outcome", { role: "status" }, sending ? "Sending your vote…" : outcome(question, vote)),
  ];
}

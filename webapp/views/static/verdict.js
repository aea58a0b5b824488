// The verdict, and which model gave it.
import { chance, choice, choiceOf, firstProbability, h, verdictChip, verdictText } from "./dom.js";

export function verdictSummary(story) {
  const picked = choiceOf(story.margin);
  const first = firstProbability(story.margin);
  const right = picked === story.answer;
  const badges = [
    story.answer && h(right ? "span.badge.right" : "span.badge.wrong",
      right ? "✓ the story's real ending" : `✗ the real ending is ${story.answer}`),
    story.trainedOn && h("span.badge", "trained on this story"),
  ];
  const option = (text, place) => {
    const share = place ? 1 - first : first;
    return h(`div.odds.e${place + 1}`, { "data-picked": picked === place + 1 },
      h("i.meter", { style: `width:${100 * share}%` }),
      h("b", place + 1), h("span.text", text), h("span.share", chance(share)));
  };
  return h("div.summary", { "data-margin": story.margin },
    h("div.headline", h(`h2.e${picked ?? 0}`, { "aria-live": "polite" }, verdictText(story.margin)), badges),
    story.options.map(option),
    h("p.says", story.says.verdict),
    story.warnings.map((text) => h("p.warning", text)));
}

function changeNote({ edits, margin }) {
  const edit = ({ from, to }) => h("span.edit", from && h("del", from), from && to && " → ", to && h("ins", to));
  return h("p.change", "Before your edit: ", verdictChip(margin), " ",
    edits.slice(0, 4).map((each) => [edit(each), " "]),
    edits.length > 4 && `and ${edits.length - 4} more`);
}

export function verdictBlock({ story, models, wanted, notes = [], device, change }, send) {
  const header = models && h("div.card-head",
    h("span.kicker", "Verdict"),
    story && h("span.device", `${story.model} · ${device}`),
    Object.keys(models).length > 1 && choice("Model", models, wanted, send));
  return [
    header,
    notes.map((text) => h("p.note", { role: "status" }, text)),
    story && verdictSummary(story),
    change && changeNote(change),
  ];
}

// The verdict's card: which model answers, what it says, and the breakdown.
import { breakdownBars } from "../../shared/static/charts.js";
import { choice, fill, focusIn, h, small } from "../../shared/static/dom.js";
import { verdictChip } from "../../shared/static/format.js";
import { verdictSummary } from "../../shared/static/verdict.js";

const CAPTION = [
  h("b", "Option"),
  " is what the endings alone suggest. ",
  h("b", "Climax"),
  " and ",
  h("b", "exposition"),
  " are what each adds, found by scoring the story with and without it.",
];

function changeNote({ edits, margin }) {
  const edit = ({ from, to }) => h("span.edit", from && h("del", from), from && to && " → ", to && h("ins", to));
  return h(
    "p.change",
    "Before your edit: ",
    verdictChip(margin),
    " ",
    edits.slice(0, 4).map((each) => [edit(each), " "]),
    edits.length > 4 && `and ${edits.length - 4} more`,
  );
}

/** @param {Store} store */
export function verdictCard(store, { models }) {
  const [body, progress] = [h("div"), h("div")];
  /** @param {ExploreState} state */
  const pick = ({ explanation, model, notes, device, change }) => ({
    story: explanation,
    model,
    notes,
    device,
    change,
  });
  store.watch(pick, ({ story, model, notes, device, change }) => {
    const hadFocus = body.matches(":focus-within");
    fill(
      body,
      h(
        "div.card-head",
        h("span.kicker", "Verdict"),
        story && h("span.device", `${story.model} · ${device}`),
        Object.keys(models).length > 1 && choice("Model", models, model, store.chooseModel),
      ),
      notes.map((text) => h("p.note", { role: "status" }, text)),
      story && [
        verdictSummary(story),
        change?.checkpoint === story.checkpoint && changeNote(change),
        h("div.breakdown", { "data-figure": "breakdown" }, h("div.figure-body", breakdownBars(story))),
        small(CAPTION),
      ],
    );
    if (hadFocus) focusIn(body, '[aria-pressed="true"]');
  });
  const bar = ({ text, share }) => h("label.small.download", text, h("progress", { value: share }));
  store.watch(
    (state) => state.status?.downloads,
    (downloads) => fill(progress, downloads.map(bar)),
  );
  return h("section.card.verdict", { "aria-label": "Verdict" }, body, progress);
}

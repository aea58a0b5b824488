// The story's card: the picture with its verdict, the editor, or a question of the game.
import { button, fill, focusIn, h, liveOutput, problem, quiet, report, small } from "../../shared/static/dom.js";
import { choiceOf, counted, verdictChip } from "../../shared/static/format.js";
import { leanLegend } from "../../shared/static/prose.js";
import { doubts, headline } from "../../shared/static/verdict.js";
import { editor } from "./editor.js";
import { storyPicture } from "./picture.js";
import { outcome, question } from "./play.js";
import { isVeiled } from "./store.js";

/** The verdict as it was before a change, with a button. */
const change = (text, { margin }, label, act) => h("p.change", text, verdictChip(margin), " ", quiet(label, act));

/** @param {Store} store */
function struckNote(store) {
  const { struck, verdict } = store.get();
  const count = counted(struck.words.length, "word");
  const flips = struck.verdict && choiceOf(struck.verdict.margin) !== choiceOf(verdict.margin);
  const said = flips ? h("b", `Striking out ${count} flips it.`) : `${count} struck out.`;
  return change([said, " As written: "], verdict, "Restore", () => store.strike([]));
}

/** @param {Store} store */
function tools(store) {
  const found = liveOutput();
  function search() {
    fill(found, small("Searching for the fewest words…"));
    report(
      found,
      async () => (await store.flip())?.length === 0 && small("Striking out its strongest words does not flip it."),
    );
  }
  const pin = quiet("Pin to compare", () => store.pin(store.result()));
  const flip = quiet("Flip the verdict", search);
  const twin = quiet("Show its twin", () => store.variant("twin"));
  const swaps = ["genders", "names"].map((kind) => quiet(`Swap ${kind}`, () => store.variant(kind)));
  const edit = button("Edit", () => store.edit(store.get().story.code), { class: "edit" });
  store.watch(["story", "verdict", "explanation"], ({ story, verdict, explanation }) => {
    [twin.hidden, pin.disabled, flip.disabled] = [!story.hasTwin, !verdict, !explanation];
  });
  store.watch(["arrival"], () => report(found, async () => null));
  return [h("div.buttons.tools", edit, twin, swaps, flip, pin), found];
}

/** @param {Store} store */
function solvedView(store, score) {
  const [body, verdictLine, extras] = [h("div.figure-body"), h("div", { "aria-live": "polite" }), h("div.extras")];
  const summary = h("div.summary", { "data-figure": "story" }, body, h("div.outcome", verdictLine, extras));
  const key = h("div.key-row", leanLegend("Words pull towards"), small("Tap one to strike it out."));
  /** @type {ReturnType<typeof storyPicture>} */
  let picture;

  function toggle(n) {
    const words = store.get().struck?.words ?? [];
    store.strike(words.includes(n) ? words.filter((each) => each !== n) : [...words, n]);
  }

  store.watch(["story", "explanation"], ({ story, explanation }) => {
    picture = storyPicture(explanation ?? { plot: story.plot, options: story.endings }, toggle);
    fill(body, picture.element);
  });
  store.watch(["story", "explanation", "effects"], ({ effects }) => picture.shade(effects));
  store.watch(["story", "explanation", "verdict", "struck", "round"], ({ verdict, explanation, struck, before }) => {
    const shown = struck ? struck.verdict : verdict && { ...verdict, trainedOn: explanation?.trainedOn };
    picture.strike(struck?.words ?? []);
    summary.ariaBusy = String(Boolean(struck && !shown));
    if (shown) summary.dataset.margin = String(shown.margin);
    else delete summary.dataset.margin;
    if (shown || !struck) {
      picture.showVerdict(shown);
      fill(verdictLine, shown && headline(shown));
    }
    const isEdited = before && before.code !== store.get().story.code;
    const edited = isEdited && change("Before your edit: ", before, "Compare", () => store.pin(before));
    const hadFocus = extras.matches(":focus-within");
    fill(extras, verdict && [doubts(verdict), struck ? struckNote(store) : [outcome(store, score), edited]]);
    if (hadFocus) focusIn(view, ".next, .edit");
  });
  const view = h("div.solved", { hidden: true }, summary, key, tools(store));
  return view;
}

/**
 * @param {Store} store
 * @param {ReturnType<typeof import("./drafts.js").createDrafts>} drafts
 */
function draftNote(store, drafts) {
  const element = h("div");
  function draw() {
    const draft = !store.get().editing && drafts.latest();
    if (!draft) return fill(element);
    const words = [draft.plot, draft.endings].flat().join(" ").trim().split(/\s+/);
    const discard = quiet("Discard", () => [drafts.drop(draft.base), draw()]);
    const resume = quiet("Continue it", () => store.edit(draft.base));
    const text = `Your draft is kept: “${words.slice(0, 5).join(" ").slice(0, 40)}…” `;
    fill(element, h("p.note.draft", text, resume, discard));
  }
  store.watch(["editing", "problems"], draw);
  return element;
}

/** @param {Store} store */
export function storyCard(store, drafts, score) {
  const [about, notes, progress, asked] = [h("p.small.source"), h("div"), h("div"), h("div.asked")];
  const alerts = h("div", { role: "alert" });
  const solved = solvedView(store, score);
  const card = h("section.card.story.verdict", { "aria-label": "Story" });

  store.watch(["story", "verdict", "editing", "round"], (state) => {
    const { story, editing, round } = state;
    const hadFocus = card.matches(":focus-within");
    solved.hidden = isVeiled(state);
    fill(asked, !editing && isVeiled(state) && question(store, score));
    fill(about, !editing && [!round && story.lesson && h("span.lesson", `${story.lesson} `), story.source]);
    if (hadFocus && round) focusIn(card, round.guess ? ".next" : "button.odds");
  });
  store.watch(["problems"], ({ problems }) => {
    fill(alerts, problem(problems.page));
    alerts.firstElementChild?.scrollIntoView({ block: "nearest" });
  });
  const statusNote = (text) => h("p.note", { role: "status" }, text);
  store.watch(["notes"], (state) => fill(notes, state.notes.map(statusNote)));
  const bar = ({ text, share }) => h("label.small.download", text, h("progress", { value: share }));
  store.watch(["status"], ({ status }) => fill(progress, status.downloads.map(bar)));

  let wasEditing = false;
  store.watch(["editing"], ({ editing }) => {
    if (wasEditing && !editing && card.matches(":focus-within")) focusIn(card, ".edit");
    wasEditing = Boolean(editing);
  });
  fill(card, about, notes, progress, solved, asked, editor(store, drafts), alerts, draftNote(store, drafts));
  return card;
}

// The model's verdict and reasons, and the annotator's check of them, which saves itself.

import { breakdownBars } from "../../shared/static/charts.js";
import { buttons, dropdown, h, says } from "../../shared/static/dom.js";
import { toneOf } from "../../shared/static/format.js";
import { highlightsBlock, linkHover } from "../../shared/static/highlights.js";
import { takeKey } from "../../shared/static/keyboard.js";
import { doubts, verdictSummary } from "../../shared/static/verdict.js";
import { plotLines } from "./blind.js";
import { keyButton, toggles } from "./keys.js";
import { saver } from "./saving.js";
import { twinEditor } from "./twin.js";

const ANSWERS = [
  ["1", "1", "Ending 1"],
  ["2", "2", "Ending 2"],
  ["both", "B", "Both"],
  ["neither", "N", "Neither"],
];
const TYPING_PAUSE = 500; // ms

function causeField(causes, chosen, onChoose, refocus) {
  let byPointer = false; // then the shortcuts take over again
  function onchange() {
    onChoose(list.value || null);
    if (byPointer) refocus();
  }
  const handlers = { onchange, onpointerdown: () => (byPointer = true), onblur: () => (byPointer = false) };
  const list = dropdown({ "": "None", ...Object.fromEntries(causes) }, { "aria-label": "Cause", ...handlers });
  const show = (value) => (list.value = value ?? "");
  show(chosen);
  const cycle = () => {
    list.selectedIndex = (list.selectedIndex + 1) % list.length;
    onchange();
  };
  return { buttons: [keyButton("T", "Tag a cause", cycle), list], show };
}

export function revealedView(
  { card, blind, model, check, place, causes, twin },
  { maxNote },
  { store, storeTwin, complain, next, refocus },
) {
  const status = h("span.small.saved", { role: "status" });
  const fields = {}; // by name in `check`, each with a `show(value)`
  const editor = twinEditor(card, twin, () => check.revised ?? blind, { store: storeTwin, complain, refocus });
  function redraw() {
    editor.redraw();
    for (const [name, { show }] of Object.entries(fields)) show(check[name]);
    if (note.value !== check.note) note.value = check.note;
  }
  const { save, unsaved } = saver(check, store, status, redraw);
  const saveNow = () =>
    save().then(
      (sent) => sent && complain(), // a save of nothing must not clear an unread message
      (error) => complain(error.message),
    );
  const set = (name) => (value) => {
    check[name] = value;
    saveNow();
  };
  function group(label, name, field) {
    fields[name] = field;
    return h("div.mark", { role: "group", "aria-label": label }, h("span.kicker", label), buttons(field.buttons));
  }
  const marks = (label, name, options) => group(label, name, toggles(options, check[name], set(name)));

  let timer;
  function oninput() {
    check.note = note.value;
    clearTimeout(timer);
    timer = setTimeout(() => unsaved() && saveNow(), TYPING_PAUSE);
  }
  function leave() {
    refocus();
    saveNow();
  }
  const onkeydown = (event) => takeKey(event, { Escape: leave, Enter: !event.shiftKey && leave });
  const placeholder = `Up to ${maxNote.toLocaleString("en")} characters`;
  const note = h("textarea", { rows: 1, "aria-label": "Note", placeholder, oninput, onkeydown }, check.note);

  const [, , answered] = ANSWERS.find(([value]) => value === blind);
  const others = ANSWERS.filter(([value]) => value !== blind);
  const yours = h(
    "section.card",
    h("h2.kicker", `Your story ${place}`),
    plotLines(card.plot),
    h("p", "Your blind answer: ", h(`span.chip.${toneOf(blind)}`, answered)),
    marks("Changed your mind?", "revised", others),
  );
  const verdict = h(
    "section.card.verdict",
    h("span.kicker", `Verdict of ${model.model}`),
    verdictSummary(model, says(model.says.verdict), doubts(model)),
    breakdownBars(model),
  );
  const addNote = keyButton("A", "Add a note", () => note.focus());
  const questions = h(
    "section.card.check",
    marks("The model is", "model_right", [
      [true, "R", "Right"],
      [false, "W", "Wrong"],
    ]),
    marks("Its highlights are", "highlights_sensible", [
      [true, "H", "Sensible"],
      [false, "J", "Not sensible"],
    ]),
    group("Cause", "cause", causeField(causes, check.cause, set("cause"), refocus)),
    h("div.buttons.last", addNote, note, status, editor.opener, keyButton("Enter", "Next", next, { class: "primary" })),
  );
  const element = h("div.revealed", h("div.pair", yours, verdict), highlightsBlock(model), questions, editor.element);
  linkHover(element, model);
  return { element, save: () => save().then(() => editor.save()), unsaved: () => unsaved() || editor.unsaved() };
}

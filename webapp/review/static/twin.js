// The annotator's twin of a story: a small change to the plot that makes the other ending right.

import { button, buttons, h, small } from "../../shared/static/dom.js";
import { takeKey } from "../../shared/static/keyboard.js";
import { keyButton } from "./keys.js";

const OTHER = { 1: "2", 2: "1" };

/**
 * `answer()` is the annotator's present answer. `store(plot, answer)` saves a twin, and withdraws it
 * when the plot is empty. Call `redraw` when their answer changes.
 */
export function twinEditor(card, stored, answer, { store, complain, refocus }) {
  const original = card.plot.map((sentence) => sentence.replace(/\s+/g, " ")).join("\n");
  let saved = stored ? stored.plot.join("\n") : original;
  let target = stored?.answer;
  const onkeydown = (event) => takeKey(event, { Escape: leave });
  const box = h("textarea", { rows: card.plot.length + 1, "aria-label": "The twin's plot", onkeydown }, saved);
  const [ending, status] = [h("p.twin-ending"), h("span.small", { role: "status" }, stored ? "Twin saved" : "")];
  const unsaved = () => box.value !== saved;

  async function save() {
    if (!unsaved()) return;
    const typed = box.value.trim() ? box.value : original;
    await store(typed === original ? "" : typed, target).catch((error) => {
      throw new Error(`Your twin is not saved yet. ${error.message}`);
    });
    if (!box.value.trim()) box.value = original;
    saved = typed;
    status.textContent = typed === original ? "" : "Twin saved";
  }
  const saveNow = () =>
    save().then(
      () => complain(),
      (error) => complain(error.message),
    );

  function leave() {
    refocus();
    saveNow();
  }

  function discard() {
    box.value = original;
    saveNow().then(redraw);
  }

  const element = h(
    "section.card.twin",
    { hidden: !stored },
    small("Change as little as you can, with one sentence to a line, so that this ending becomes right:"),
    ending,
    box,
    buttons(button("Save twin", saveNow), button("Discard", discard), status),
  );

  function open() {
    element.hidden = false;
    box.focus();
  }
  const opener = keyButton("E", "Write a twin", open);

  function redraw() {
    if (box.value === original && !unsaved()) target = OTHER[answer()]; // a begun twin keeps its ending
    element.hidden ||= !target;
    opener.toggleAttribute("disabled", !target);
    ending.textContent = target ? card.endings[target - 1] : "";
  }
  redraw();
  return { opener, element, save, unsaved, redraw };
}

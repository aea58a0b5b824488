// Giving a talk: the slideshow, with its notes window and the room's line at the foot.
import { fill, h } from "../../shared/static/dom.js";
import { slideshow } from "../../shared/static/slideshow.js";
import { notesWindow } from "./notes-window.js";
import { talkSteps } from "./steps.js";

function roomLine({ address, code, score, trouble }) {
  if (trouble) return h("span.problem", `The phones are not following. ${trouble}`);
  const standing = score.of > 0 && h("b.standing", `Room ${score.room} : ${score.model} Model`);
  return [standing, `${address} `, h("b", code)];
}

/**
 * Gives a function to call whenever the sources have changed, or nothing if the talk cannot start.
 * @param {HTMLElement} root
 * @param {() => Sources} sources
 * @param {{from?: string, onStep?: (step: TalkStep) => void, onClose?: () => void, onEdit?: (slide: TalkSlide) => void}} options
 */
export function present(root, sources, { from = "0.0", onStep, onClose, onEdit } = {}) {
  let steps = talkSteps(sources()).flat();
  if (!steps.length) return;
  let [at, notes] = [0, undefined];
  const started = { at: Date.now() };

  function openNotes() {
    if (!notes || notes.popup.closed) notes = notesWindow(root, show, started, sources().room?.token);
    if (!notes) return fill(show.aside, h("span.problem", "Allow pop-up windows for this page to see the notes."));
    notes.popup.focus();
    notes.draw(steps[at], steps[at + 1]);
  }

  const edit = () => Number.isInteger(steps[at].slide.story) && onEdit(steps[at].slide);
  const tools = [{ label: "Notes", keys: ["n"], act: openNotes }];
  if (onEdit) tools.push({ label: "Edit the story", keys: ["e"], act: edit });
  const exact = steps.findIndex(({ id }) => id === from);
  const nearest = steps.findIndex(({ id }) => parseInt(id, 10) >= parseInt(from, 10));
  const show = slideshow(root, steps, {
    tools,
    start: exact < 0 ? nearest : exact,
    onStep(place) {
      at = place;
      notes?.draw(steps[at], steps[at + 1]);
      onStep?.(steps[at]);
    },
    onClose() {
      notes?.popup.close();
      onClose?.();
    },
  });
  if (!show) return;

  function update() {
    const now = sources();
    const newer = talkSteps(now).flat();
    fill(show.aside, now.room && roomLine(now.room));
    if (!newer.length) return;
    steps = newer;
    show.replace(steps);
  }
  update();
  return update;
}

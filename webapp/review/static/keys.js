// Shortcuts. A button names its own key, so a key works exactly when its button is there and enabled.

import { button, h } from "../../shared/static/dom.js";
import { keyOf } from "../../shared/static/keyboard.js";

export const keyButton = (key, label, onclick, properties = {}) =>
  button([h("kbd", { "aria-hidden": "true" }, key), label], onclick, { "aria-keyshortcuts": key, ...properties });

/** Buttons of which at most one is pressed, and what presses one silently. Options are [value, key, label, class]. */
export function toggles(options, chosen, onChoose, { clearable = true } = {}) {
  const buttons = options.map(([value, key, label, kind]) => {
    const press = () => {
      show(clearable && value === chosen ? null : value);
      onChoose(chosen);
    };
    return keyButton(key, label, press, { class: kind, "aria-pressed": String(value === chosen) });
  });
  function show(value) {
    chosen = value;
    for (const [n, each] of buttons.entries()) each.ariaPressed = String(options[n][0] === value);
  }
  return { buttons, show };
}

function stop(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** A held key counts once, and so does a double click. Nothing counts while `isBusy()`. */
export function listen(screen, refocus, isBusy, signal) {
  function onKey(event) {
    const [target] = event.composedPath();
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches?.("input, textarea, select")) return;
    const key = keyOf(event);
    const control = screen.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}" i]`);
    const ownEnter = key === "Enter" && target.matches?.("button, a, summary");
    if (ownEnter ? !event.repeat : !control) return;
    stop(event);
    if (!event.repeat) control.click();
  }

  function onClick(event) {
    if (!event.target.closest("button")) return;
    if (event.detail > 1 || isBusy()) stop(event);
    else if (event.detail) refocus();
  }

  addEventListener("keydown", onKey, { capture: true, signal });
  screen.addEventListener("click", onClick, { capture: true, signal });
}

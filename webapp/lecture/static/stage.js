// A view's steps, on the page or presented. It holds the whole answer, so no step asks the server.

import { button, fill, h } from "../../shared/static/dom.js";
import { STEP_KEYS, slideshow, stepButtons } from "../../shared/static/slideshow.js";

/** Brings the present column of a wide table into view, without moving the page. */
function follow(board, offsets) {
  board.querySelectorAll(".wide").forEach((wide, n) => {
    wide.scrollLeft = offsets[n] ?? 0;
    const [now, frame] = [wide.querySelector("th[data-now]"), wide].map((element) => element?.getBoundingClientRect());
    if (now && (now.right > frame.right || now.left < frame.left + frame.width / 3))
      wide.scrollLeft += now.right - frame.right + frame.width / 5;
  });
}

/** `onStep` hears of each step that the visitor takes. */
export function makeStage(root, signal, onStep) {
  let shown = null; // {view, answer, example}
  let step = 0;
  const last = () => shown.view.steps(shown.answer) - 1;
  const [back, next] = stepButtons((by) => go(step + by));
  const [where, says, board] = [h("span.where"), h("p.says", { "aria-live": "polite" }), h("div")];

  function slide(at, presenting) {
    const { view, answer, example } = shown;
    const body = () => view.draw(answer, at, { example, presenting });
    return { title: view.says(answer, at), where: `Step ${at + 1} of ${last() + 1}`, body };
  }

  function redraw() {
    const now = slide(step, false);
    const offsets = [...board.querySelectorAll(".wide")].map((wide) => wide.scrollLeft);
    // Not `disabled`, which would drop the keyboard's focus.
    [back.ariaDisabled, next.ariaDisabled] = [String(step === 0), String(step === last())];
    fill(where, now.where);
    fill(says, now.title);
    fill(board, h("div", now.body()));
    follow(board, offsets);
  }

  function go(to) {
    step = Math.max(0, Math.min(last(), to));
    redraw();
    onStep();
  }

  function present() {
    const slides = Array.from({ length: last() + 1 }, (_, at) => slide(at, true));
    slideshow(root, slides, { start: step === last() ? 0 : step, onStep: go });
  }

  function onKey(event) {
    const [target] = event.composedPath();
    const move = STEP_KEYS[event.key];
    const isTaken = event.key.startsWith("Arrow") && target.matches?.("textarea, input, .wide:focus-visible");
    if (!shown || !move || event.altKey || event.ctrlKey || event.metaKey || isTaken) return;
    // Past the ends the page scrolls as ever, but a list that has the focus keeps its choice.
    if (step === (move > 0 ? last() : 0) && !target.matches?.("select")) return;
    event.preventDefault();
    go(step + move);
  }

  addEventListener("keydown", onKey, { signal });
  const start = button("Start", () => go(0), { "aria-label": "Go to the first step" });
  const head = h("div.card-head", where, start, h("div.joined", back, next), button("Present", present));
  const element = h("div.steps", { hidden: true }, head, says, board);

  return {
    element,
    get step() {
      return step;
    },
    /** With no step, the last: the input solved. With nothing to show, the stage is cleared. */
    show(content, at = Infinity) {
      shown = content;
      element.hidden = !shown;
      if (!shown) return root.querySelector("dialog")?.close();
      step = Math.min(last(), at);
      fill(board);
      redraw();
    },
  };
}

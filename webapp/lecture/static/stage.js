// A view's steps, on the page or presented. It holds the whole answer, so no step asks the server.
import { button, fill, h } from "./story.js";

// Clickers send the page keys. The others stay the browser's own until a presentation begins.
const PAGE_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const PRESENTING_KEYS = { ...PAGE_KEYS, ArrowDown: 1, " ": 1, ArrowUp: -1, Backspace: -1, Home: -Infinity, End: Infinity };

/** Shrinks the type until the slide fits. */
function shrink(board) {
  const overflows = () => board.scrollHeight > board.clientHeight || board.scrollWidth > board.clientWidth;
  for (let size = innerHeight / 18; size > 5; size *= 0.96) {
    board.style.fontSize = `${size}px`;
    if (!overflows()) return;
  }
}

/** Brings the present column of a wide table into view, without moving the page. */
function follow(board, offsets) {
  board.querySelectorAll(".wide").forEach((wide, n) => {
    wide.scrollLeft = offsets[n] ?? 0;
    const [now, frame] = [wide.querySelector("th[data-now]"), wide].map((element) => element?.getBoundingClientRect());
    if (now && (now.right > frame.right || now.left < frame.left + frame.width / 3)) wide.scrollLeft += now.right - frame.right + frame.width / 5;
  });
}

/** `onStep` hears of each step that the visitor takes. */
export function makeStage(root, signal, onStep) {
  let shown = null; // {view, answer, example}
  let step = 0;
  let talk = null; // the presentation's parts, while there is one
  const last = () => shown.view.steps(shown.answer) - 1;

  function parts(caption) {
    const [back, next] = [button("◂ Back", () => go(step - 1)), button("Next ▸", () => go(step + 1))];
    return { back, next, where: h("span.where"), says: h(caption, { "aria-live": "polite" }), board: h("div.board") };
  }

  function draw({ back, next, where, says, board }, presenting) {
    const { view, answer, example } = shown;
    const offsets = [...board.querySelectorAll(".wide")].map((wide) => wide.scrollLeft);
    // Not `disabled`, which would drop the keyboard's focus.
    [back.ariaDisabled, next.ariaDisabled] = [String(step === 0), String(step === last())];
    fill(where, `Step ${step + 1} of ${last() + 1}`);
    fill(says, view.says(answer, step));
    fill(board, h(presenting ? "div.slide" : "div", view.draw(answer, step, { example, presenting })));
    if (presenting) shrink(board);
    else follow(board, offsets);
  }

  function redraw() {
    draw(page, false);
    if (talk) draw(talk, true);
  }

  function go(to) {
    step = Math.max(0, Math.min(last(), to));
    redraw();
    onStep();
  }

  function present() {
    talk = parts("h2");
    talk.board.classList.add("stage");
    const enlarge = () => (document.fullscreenElement ? document.exitFullscreen() : screen.requestFullscreen());
    const screen = h("div.screen", { tabindex: -1, autofocus: true }, talk.says, talk.board,
      h("div.controls", talk.where, talk.back, talk.next, document.fullscreenEnabled && button("Full screen", enlarge), button("Close", () => dialog.close())));
    const dialog = h("dialog.presenter", { "aria-label": "Presenter view", onclose: () => (dialog.remove(), (talk = null)) }, screen);
    root.append(dialog);
    dialog.showModal();
    new ResizeObserver(() => talk && shrink(talk.board)).observe(screen);
    go(step === last() ? 0 : step);
  }

  function onKey(event) {
    const [target] = event.composedPath();
    const move = (talk ? PRESENTING_KEYS : PAGE_KEYS)[event.key];
    const taken = event.key === " " ? "button" : event.key.startsWith("Arrow") && "textarea, input, select, .wide:focus-visible";
    if (!shown || !move || event.altKey || event.ctrlKey || event.metaKey || (taken && target.matches?.(taken))) return;
    if (!talk && step === (move > 0 ? last() : 0)) return; // past the ends, the page scrolls as ever
    event.preventDefault();
    go(step + move);
  }

  addEventListener("keydown", onKey, { signal });
  const page = parts("p.says");
  const element = h("div.steps", { hidden: true },
    h("div.card-head", page.where, button("Start", () => go(0), { "aria-label": "Go to the first step" }),
      h("div.joined", page.back, page.next), button("Present", present)),
    page.says, page.board);

  return {
    element,
    get step() {
      return step;
    },
    /** With no step, the last: the input solved. With nothing to show, the stage is cleared. */
    show(next, at = Infinity) {
      shown = next;
      element.hidden = !shown;
      if (!shown) return root.querySelector("dialog")?.close();
      step = Math.min(last(), at);
      fill(page.board);
      redraw();
    },
  };
}

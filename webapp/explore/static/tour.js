// A short tour that points at the real controls.
import { buttons, fill, focusIn, h, primary, quiet } from "../../shared/static/dom.js";

const STEPS = [
  [
    ".solved .endings",
    "A neural network has read this story and two ways that it could end. Each card says how likely it finds that ending.",
  ],
  [
    ".solved .told",
    "Every word was taken out in turn. Blue words pull towards ending 1 and orange ones towards ending 2. Tap one to strike it out.",
  ],
  [".why", "Here is the reason in words, and how hard each part of the story pulled."],
  [".remembered", "The model goes over the endings three times. Watch its memory change from turn to turn."],
  [".intro .buttons", "Now write a story that fools it, or play against it."],
];

/** @param {HTMLElement} root */
export function tour(root) {
  const close = () => {
    root.querySelector(".toured")?.classList.remove("toured");
    root.querySelector(".tour")?.remove();
  };
  function leave() {
    close();
    focusIn(root, ".intro .primary");
    root.querySelector(".intro").scrollIntoView({ block: "nearest" });
  }

  function show(step) {
    close();
    const [selector, text] = STEPS[step];
    const target = root.querySelector(selector) ?? root.querySelector(".story");
    const isLast = step === STEPS.length - 1;
    const onkeydown = ({ key }) => key === "Escape" && leave();
    const note = h("div.tour", { role: "dialog", "aria-label": "Tour", onkeydown });
    const next = primary(isLast ? "Done" : "Next", isLast ? leave : () => show(step + 1));
    const count = h("span.small", `${step + 1} of ${STEPS.length}`);
    fill(note, h("p", text), buttons(count, !isLast && quiet("Skip", leave), next));
    root.append(note);
    const [frame, box] = [root, target].map((element) => element.getBoundingClientRect());
    note.style.top = `${box.bottom - frame.top + 14}px`;
    note.style.left = `${Math.max(0, Math.min(box.left - frame.left, frame.width - note.offsetWidth))}px`;
    target.classList.add("toured");
    for (const element of [target, note]) element.scrollIntoView({ block: "nearest" });
    focusIn(note, ".primary");
  }
  return { start: () => show(0), close };
}

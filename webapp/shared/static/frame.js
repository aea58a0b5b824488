// A slide's frame: its title, its picture and its takeaway line. It looks alike at any size.
import { fill, h } from "./dom.js";

const [SMALLEST, LARGEST] = [0.5, 5.6]; // type on the stage, in hundredths of the frame's height

/** Sets the largest type at which the slide fits. */
function fit(stage) {
  const fitsAt = (size) => {
    stage.style.setProperty("--size", size);
    return stage.scrollHeight <= stage.clientHeight && stage.scrollWidth <= stage.clientWidth;
  };
  if (!stage.isConnected || fitsAt(LARGEST)) return;
  let [low, high] = [SMALLEST, LARGEST];
  while (high - low > 0.04) {
    const size = (low + high) / 2;
    if (fitsAt(size)) low = size;
    else high = size;
  }
  fitsAt(low);
}

export function frame(...footer) {
  const [title, stage, takeaway] = [h("h2"), h("div.stage"), h("p.takeaway")];
  const screen = h("div.screen", title, stage, takeaway, footer);
  const element = h("div.slide-frame", screen);
  function refit() {
    fit(stage);
    if (document.fonts.status === "loading") document.fonts.ready.then(() => fit(stage));
  }
  new ResizeObserver(refit).observe(element);
  return {
    element,
    title,
    /** @param {Step} step */
    draw(step) {
      screen.className = `screen ${step.look ?? ""}`;
      fill(title, step.title);
      fill(stage, h("div.slide", step.body()));
      fill(takeaway, step.takeaway);
      refit();
    },
  };
}

/**
 * Fills `parent` with a slide at rest, as a preview or a printed page.
 * @param {Step} step
 */
export function sheet(step, parent) {
  const { element, draw } = frame();
  fill(parent, h("div.sheet", element));
  draw(step);
}

/** What a later step will show keeps its room, so that nothing jumps. */
export function until(shown, element) {
  element.classList.toggle("unrevealed", !shown);
  return element;
}

/** Shows `element` from step `from` on, at which it fades in. */
export function appearing(element, from, step) {
  element.classList.toggle("revealing", step === from);
  return until(step >= from, element);
}

// The slides as previews, the chosen one's settings, and the ways to add one.
import { button, buttons, fill, focusIn, h } from "../../shared/static/dom.js";
import { sheet } from "../../shared/static/frame.js";
import { MODEL_VIEWS } from "../../shared/static/model-views.js";
import { inspector } from "./inspector.js";
import { KINDS, NEEDS_ROOM } from "./kinds.js";
import { PLAIN_SLIDES } from "./plain-slides.js";
import { lectureExamples } from "./readings.js";
import { inputsOf, slideSteps } from "./steps.js";
import { editStory, storyDialog } from "./story-dialog.js";

/**
 * `attempt(work)` shows any error of `work`.
 * @param {() => Sources} sources
 */
export function editor(root, stored, sources, { attempt, limits, onPresent }) {
  const [previews, settings] = [h("ol.previews"), h("aside.card.stack.settings", { "aria-label": "The chosen slide" })];
  const tiles = [];
  let [chosen, inspected, isTyping] = [0, "", false];

  function choose(place) {
    chosen = place;
    draw();
  }

  const apply = (edit) => choose(stored.change(edit));
  const change = (edit) => attempt(() => apply(edit));
  const write = (edit) =>
    attempt(() => {
      isTyping = true;
      try {
        stored.change(edit);
      } finally {
        isTyping = false;
      }
    });
  function insert(talk, ...slides) {
    talk.slides.splice(chosen + 1, 0, ...slides);
    return chosen + 1;
  }

  const addStory = () =>
    storyDialog(root, {}, (told) =>
      apply((talk) => {
        const story = talk.stories.push(told) - 1;
        return insert(talk, { kind: "vote", story }, { kind: "verdict", story });
      }),
    );
  const add = (kind) => () =>
    attempt(async () => {
      const fields = MODEL_VIEWS[kind] && (await lectureExamples())[kind][0].fields;
      apply((talk) => insert(talk, kind === "text" ? { kind, title: "A new slide", text: "" } : { kind, fields }));
    });
  const adder = (kind) => button(KINDS[kind].name, add(kind));

  function tile(place) {
    const [picture, caption] = [h("div", { inert: true }), h("span.caption")];
    const element = button([picture, caption], () => choose(place), { ondblclick: () => onPresent(place) });
    previews.append(h("li", element));
    return { element, picture, caption, stamp: "" };
  }

  function drawSettings(talk) {
    const state = JSON.stringify([chosen, talk]);
    const isCurrent = isTyping || state === inspected;
    inspected = state;
    if (isCurrent) return;
    const focused = settings.querySelector(":focus")?.getAttribute("data-control");
    const onEditStory = () => editStory(root, stored, talk.slides[chosen]);
    fill(settings, inspector(talk, chosen, { change, write, limits, onEditStory, onPresent: () => onPresent(chosen) }));
    if (focused) focusIn(settings, `[data-control="${focused}"]`);
  }

  function draw() {
    const now = sources();
    const { slides } = now.talk;
    chosen = Math.min(chosen, slides.length - 1);
    for (const { element } of tiles.splice(slides.length)) element.parentElement.remove();
    for (const [place, slide] of slides.entries()) {
      tiles[place] ??= tile(place);
      const steps = slideSteps(slide, inputsOf(slide, now.talk), now);
      const step = slide.kind === "vote" ? steps[0] : steps.at(-1);
      const { element, picture, caption, stamp } = tiles[place];
      element.ariaPressed = String(place === chosen);
      element.classList.toggle("skipped", !now.room && NEEDS_ROOM.includes(slide.kind));
      fill(caption, h("b", place + 1), " ", KINDS[slide.kind].name);
      if (stamp !== step.stamp) sheet(step, picture);
      tiles[place].stamp = step.stamp;
    }
    drawSettings(now.talk);
  }

  const adders = buttons(button("A story", addStory), Object.keys({ ...PLAIN_SLIDES, ...MODEL_VIEWS }).map(adder));
  const adding = h("section.adding", h("h2", "Add after the chosen slide"), adders);
  return { element: h("div.talk-editor", h("div", previews, adding), settings), draw };
}

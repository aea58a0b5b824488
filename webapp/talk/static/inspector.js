// The chosen slide's settings: its place, its words, and its story's steps.
import { button, buttons, h, small } from "../../shared/static/dom.js";
import { MODEL_VIEWS } from "../../shared/static/model-views.js";
import { KINDS, NEEDS_ROOM, STORY_KINDS } from "./kinds.js";
import { notesOf } from "./steps.js";
import { addStep } from "./stored-talk.js";
import { labelled } from "./story-form.js";

/**
 * `change(edit)` alters the talk, and chooses the slide whose place `edit` gives.
 * `write(edit)` does so for a field that is being typed in.
 * @param {Talk} talk
 */
export function inspector(talk, place, { change, write, onEditStory, onPresent, limits }) {
  const slide = talk.slides[place];
  const named = (name, label, act, properties) => button(label, act, { "data-control": name, ...properties });

  function field(label, value, rows, store, properties = {}) {
    const oninput = () => write((next) => store(next.slides[place], input.value));
    const input = rows
      ? h("textarea", { rows, maxlength: limits.text, oninput, ...properties }, value)
      : h("input", { value, maxlength: limits.title, oninput, ...properties });
    return labelled(label, input);
  }
  const setting = (name) => (target, value) => Object.assign(target, { [name]: value });

  const move = (by) => () =>
    talk.slides[place + by] &&
    change(({ slides }) => {
      slides.splice(place + by, 0, ...slides.splice(place, 1));
      return place + by;
    });
  const remove = ({ detail }) =>
    detail < 2 &&
    change(({ slides }) => {
      slides.splice(place, 1);
      return place;
    });

  function step([kind, { name }]) {
    const isThis = (other) => other.story === slide.story && other.kind === kind;
    const checked = talk.slides.some(isThis);
    const onchange = () =>
      change((next) => {
        if (!checked) return addStep(next, slide.story, kind);
        const chosen = next.slides[place];
        next.slides = next.slides.filter((other) => !isThis(other));
        const sibling = next.slides.findIndex((other) => other.story === slide.story);
        return [next.slides.indexOf(chosen), sibling, place].find((found) => found >= 0);
      });
    return h("label", h("input", { type: "checkbox", checked, onchange, "data-control": kind }), name);
  }

  const storyPart = () => [
    h("p.excerpt", talk.stories[slide.twin ?? slide.story].plot.join(" ")),
    named("edit", slide.kind === "twist" ? "Edit the twist" : "Edit the story", onEditStory),
    h("fieldset.story-steps", h("legend", "This story's slides"), Object.entries(STORY_KINDS).map(step)),
  ];
  // The model is asked when the box is left, and not at every key.
  const lectureField = ({ label, long }, n) => {
    const onchange = ({ target }) => write((next) => next.slides[place].fields.splice(n, 1, target.value));
    return field(label, slide.fields[n], long ? 5 : 2, null, { oninput: null, onchange });
  };

  return [
    h("h2", `${place + 1}. ${KINDS[slide.kind].name}`),
    buttons(
      named("earlier", "←", move(-1), { "aria-label": "Move earlier", "aria-disabled": String(!place) }),
      named("later", "→", move(1), { "aria-label": "Move later", "aria-disabled": String(!talk.slides[place + 1]) }),
      named("remove", "Remove", remove),
      named("present", "Present from here", onPresent),
    ),
    NEEDS_ROOM.includes(slide.kind) && small("This slide is left out when no room is open."),
    slide.kind !== "title" && field("Heading", slide.title, 0, setting("title"), { placeholder: "The slide's own" }),
    slide.kind === "title" && field("Subtitle", slide.text, 2, setting("text")),
    slide.kind === "text" && [
      field("Text", slide.text, 6, setting("text")),
      small("Each line is a point. Of two or more, the last is the takeaway."),
    ],
    STORY_KINDS[slide.kind] && storyPart(),
    slide.fields && MODEL_VIEWS[slide.kind].fields.map(lectureField),
    field("Speaker's notes", notesOf(slide), 7, setting("notes")),
  ];
}

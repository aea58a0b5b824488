// Writing or changing a story, on the page or in the middle of a talk.
import { button, buttons, form, h, liveOutput, report } from "../../shared/static/dom.js";
import { postJson } from "../../shared/static/http.js";
import { storyFields, storyIn } from "./story-form.js";

const RIGHT = { 1: "Ending 1", 2: "Ending 2", 0: "Not known" };

/** `onSave` gets the checked story. If it throws, the dialog stays open with the message. */
export function storyDialog(root, story, onSave) {
  if (root.querySelector("dialog.story-dialog")) return;
  const fields = storyFields({ ...story, plot: story.plot?.join("\n"), answer: story.answer ?? 0 }, RIGHT);
  const output = liveOutput();
  async function save(isLatest) {
    const checked = await postJson("talk/split", storyIn(written));
    if (!dialog.open || !isLatest()) return;
    onSave({ ...checked, checkpoint: story.checkpoint });
    dialog.close();
  }
  const cancel = button("Cancel", () => dialog.close());
  const written = form(
    () => report(output, save),
    fields,
    output,
    buttons(h("button.primary", "Ask the model"), cancel),
  );
  const dialog = h("dialog.story-dialog", { "aria-label": "The story", onclose: () => dialog.remove() }, written);
  root.append(dialog);
  dialog.showModal();
}

/**
 * For a slide's story. On a twist, that is the story after the change.
 * @param {HTMLElement} root
 * @param {ReturnType<typeof import("./stored-talk.js").storedTalk>} stored
 * @param {TalkSlide} slide
 */
export function editStory(root, stored, { story, twin }) {
  const place = twin ?? story;
  storyDialog(root, stored.get().stories[place], (changed) =>
    stored.change((talk) => talk.stories.splice(place, 1, changed)),
  );
}

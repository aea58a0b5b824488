// The story as a form, in the picture's place.

import { button, fill, growingField, h, primary, quiet, small } from "../../shared/static/dom.js";
import { takeKey } from "../../shared/static/keyboard.js";
import { namedParts, storyLayout } from "./picture.js";

const PLOT_HINT = "Write or paste about four sentences, and stop just before the end.";
const ENDING_HINTS = ["One way that it could end", "Another way"];
const SPLIT_HINT = "Shift+Enter splits a sentence, and emptying one drops it.";

/**
 * @param {Store} store
 * @param {ReturnType<typeof import("./drafts.js").createDrafts>} drafts
 */
export function editor(store, drafts) {
  const [fields, hint] = [h("div"), h("div")];
  const inputs = () => [...fields.querySelectorAll("textarea")];
  const named = (name) => inputs().find((input) => input.name === name);

  /** `plot` is a string in the one-box form, and a list of sentences otherwise. */
  function typed() {
    const values = (kind) => inputs().flatMap((input) => (input.className === kind ? input.value : []));
    return { plot: values("box")[0] ?? values("sentence"), endings: values("ending") };
  }

  function remember() {
    const [base, { plot, endings }] = [store.get().editing, typed()];
    if ([plot, endings].flat().join("").trim()) drafts.keep({ base, plot, endings });
    else drafts.drop(base);
  }

  async function predict() {
    const [base, sent] = [store.get().editing, typed()];
    if (!(await store.predict(sent))) return;
    // What was typed while the model read stays a draft.
    if (JSON.stringify(drafts.of(base)) === JSON.stringify({ base, ...sent })) drafts.drop(base);
    store.edit(null);
  }

  /** Joins a sentence to the one before it. */
  function join(place) {
    const { plot, endings } = typed();
    const [sentences, first] = [[...plot], plot[place - 1].trimEnd()];
    sentences.splice(place - 1, 2, `${first} ${plot[place].trimStart()}`.trim());
    draw({ plot: sentences, endings });
    remember();
    named(`sentence ${place}`).focus();
    named(`sentence ${place}`).setSelectionRange(first.length, first.length);
  }

  function field(kind, label, value, placeholder, onBackspace) {
    const name = label.toLowerCase(); // as the server names a faulty field
    function onkeydown(event) {
      const submits = kind === "box" ? event.ctrlKey || event.metaKey : !event.shiftKey;
      const atStart = !event.currentTarget.selectionEnd && !event.repeat;
      takeKey(event, { Enter: submits && predict, Backspace: atStart && onBackspace });
    }
    return growingField(kind, value, { name, placeholder, "aria-label": label, onkeydown, oninput: remember }).wrapper;
  }

  function draw({ plot, endings }) {
    function sentence(text, n) {
      const joins = n > 0 && (() => join(n));
      const label = { class: "quiet join", "aria-label": `Join sentences ${n} and ${n + 1}` };
      return [field("sentence", `Sentence ${n + 1}`, text, "", joins), joins && button("Join up", joins, label)];
    }
    const ending = (text, n) =>
      h(`div.option-field.e${n + 1}`, h("b.number", n + 1), field("ending", `Ending ${n + 1}`, text, ENDING_HINTS[n]));
    const options = h("div.endings", endings.map(ending));
    const isBox = typeof plot === "string";
    if (isBox) fill(fields, namedParts({ story: field("box", "Plot", plot, PLOT_HINT), endings: options }));
    else fill(fields, storyLayout(plot.map(sentence), options));
    fill(hint, !isBox && small(SPLIT_HINT));
  }

  function showProblems({ problems }) {
    for (const old of fields.querySelectorAll(".problem")) old.remove();
    for (const input of inputs()) input.ariaInvalid = null;
    for (const [name, text] of Object.entries(problems).filter(([each]) => each !== "page")) {
      const input = named(name) ?? inputs().at(-3);
      input?.setAttribute("aria-invalid", "true");
      input?.parentElement.after(h("p.problem", { role: "alert" }, text));
    }
    fields.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
  }

  const back = quiet("Back", () => store.edit(null));
  const actions = h("div.buttons.actions", hint, back, primary("Predict", predict));
  const form = h("div.editor", { hidden: true }, fields, actions);
  store.watch(["editing"], ({ editing, story }) => {
    form.hidden = !editing;
    if (!editing) return fill(fields);
    draw(drafts.of(editing) ?? (editing === "new" ? { plot: "", endings: ["", ""] } : story));
    inputs()[0].focus();
  });
  store.watch(["problems"], showProblems);
  return form;
}

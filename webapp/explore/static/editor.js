// The story's form. A half-typed story stays in the tab's session storage.

import { storage } from "../../shared/static/address.js";
import { button, fill, growingField, h } from "../../shared/static/dom.js";
import { keyOf } from "../../shared/static/keyboard.js";

const KINDS = {
  any: "Any story",
  mistake: "The model's mistakes",
  close: "Close calls",
  exposition: "The exposition decides",
  pair: "Contrast pairs",
};
const PLOT_HINT = "Four sentences, in a paragraph or one to a line. The last is the climax.";
const ENDING_HINT = "One way that it could end";
const SPLIT_HINT = "To split one again, press Shift+Enter inside it; to drop one, empty it.";

/** @param {Store} store */
export function editor(store, { booth }) {
  const draft = storage("sessionStorage", "demn.draft", { persistent: !booth });
  const [fields, messages, source] = [h("div.fields"), h("div", { role: "alert" }), h("p.small.source")];
  const inputs = () => [...fields.querySelectorAll("textarea")];
  const named = (name) => inputs().find((input) => input.name === name);

  /** `plot` is a string in the one-box form, and a list of sentences otherwise. */
  function typed() {
    const values = (kind) => inputs().flatMap((input) => (input.className === kind ? input.value : []));
    return { plot: values("box")[0] ?? values("sentence"), endings: values("ending") };
  }

  const remember = () => draft.set({ base: store.get().story?.code, ...typed() });
  const predict = () => store.predict(typed());

  function field(kind, label, value, placeholder) {
    const name = label.toLowerCase(); // as the server names a faulty field
    const onkeydown = (event) => {
      const submits = kind === "box" ? event.ctrlKey || event.metaKey : !event.shiftKey;
      if (keyOf(event) !== "Enter" || !submits) return;
      event.preventDefault();
      predict();
    };
    return growingField(kind, value, { name, placeholder, "aria-label": label, onkeydown, oninput: remember }).wrapper;
  }

  function draw({ plot, endings }) {
    const row = (label, tone, boxes) => [h(`b.tag.${tone}`, label), h(`div.inputs.${tone}`, boxes)];
    const sentence = (text, n) => field("sentence", `Sentence ${n + 1}`, text);
    const focused = inputs().find((input) => input.matches(":focus"))?.name;
    const plotRows =
      typeof plot === "string"
        ? row("Plot", "exposition", field("box", "Plot", plot, PLOT_HINT))
        : [
            row("Exposition", "exposition", plot.slice(0, -1).map(sentence)),
            row("Climax", "climax", sentence(plot.at(-1), plot.length - 1)),
          ];
    const ending = (text, n) =>
      row(`Ending ${n + 1}`, `e${n + 1}`, field("ending", `Ending ${n + 1}`, text, ENDING_HINT));
    fill(fields, plotRows, endings.map(ending));
    named(focused)?.focus({ preventScroll: true });
  }

  function showProblems(problems) {
    for (const old of fields.querySelectorAll(".problem")) old.remove();
    for (const input of inputs()) input.ariaInvalid = null;
    fill(messages, problems.page && h("p.problem", problems.page));
    for (const [name, text] of Object.entries(problems).filter(([each]) => each !== "page")) {
      const input = named(name) ?? inputs().at(-3);
      input.ariaInvalid = "true";
      input.parentElement.after(h("p.problem", { role: "alert", "data-for": name }, text));
    }
    root.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
  }

  function writeOwn() {
    draw({ plot: "", endings: ["", ""] });
    store.clearProblems();
    fill(source, "Your story. The verdict shown is still that of the last one.");
    remember();
    fields.querySelector("textarea").focus();
  }

  /** @param {ExploreState["arrival"]} arrival */
  function showStory({ count, action, split }) {
    if (action === "model") return;
    const { story } = store.get();
    const resumes = action === "link" && (count === 1 || !booth) && draft.get()?.base === story.code;
    if (count > 1 && !resumes) draft.set({});
    const { plot, endings } = resumes ? draft.get() : story;
    // Fields that are right already stay, and so does the cursor.
    if (JSON.stringify({ plot, endings }) !== JSON.stringify(typed())) draw({ plot, endings });
    if (action !== "example") examples.value = "";
    twin.hidden = !story.hasTwin;
    fill(source, split ? `Split into ${story.plot.length} sentences. ${SPLIT_HINT}` : story.source);
  }

  function showExamples(groups) {
    const group = ([label, titles]) =>
      titles.length > 0 &&
      h(
        "optgroup",
        { label },
        titles.map((title) => option([title, title])),
      );
    fill(examples, h("option", { value: "", hidden: true }, "Examples"), Object.entries(groups).map(group));
  }

  const option = ([value, label]) => h("option", { value }, label);
  const sample = () => store.sample(kind.value);
  const kind = h(
    "select",
    { "aria-label": "Kind of story to sample", onchange: sample },
    Object.entries(KINDS).map(option),
  );
  const examples = h("select.examples", { "aria-label": "Examples", onchange: () => store.example(examples.value) });
  const twin = button("Show its twin", store.twin, { hidden: true });
  const head = h("div.card-head", h("span.kicker", "Story"), h("div.joined", button("Sample", sample), kind), examples);
  const submit = button("Predict", predict, { class: "primary" });
  const actions = h("div.buttons.actions", button("Write your own", writeOwn), twin, submit);
  const root = h("section.card.editor", { "aria-label": "Story" }, head, messages, fields, actions, source);
  store.watch((state) => state.examples, showExamples);
  store.watch(
    (state) => state.story?.source,
    (text) => fill(source, text),
  );
  store.watch((state) => state.arrival, showStory);
  store.watch((state) => state.problems, showProblems);
  return root;
}

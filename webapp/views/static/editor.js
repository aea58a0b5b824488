// The story's form. It also keeps the address, the history and a half-typed draft in step with it.
import { readAddress, shelf, writeAddress } from "./address.js";
import { button, fill, h } from "./dom.js";

const KINDS = {
  any: "Any story",
  mistake: "The model's mistakes",
  close: "Close calls",
  exposition: "The exposition decides",
  pair: "Contrast pairs",
};
const SLOW_MS = 400;
const BOOTH_IDLE_MS = 90_000;

/** Returns the function that takes each new state from the server. */
export function editorBlock(root, send, signal, { booth }) {
  const draft = shelf("sessionStorage", "demn.draft", { persistent: !booth });
  const fields = h("div.fields");
  const [messages, source] = [h("div", { role: "alert" }), h("p.small.source")];
  let data = null; // the server's last word
  let waitingFor = null; // the action that it has yet to answer
  let dimming;

  /** Dims the old verdict only if the new one is slow, since fading it costs more than most waits. */
  function wait(action) {
    const { classList } = document.documentElement;
    waitingFor = action;
    clearTimeout(dimming);
    classList.toggle("demn-waiting", Boolean(action));
    if (action) dimming = setTimeout(() => classList.add("demn-slow"), SLOW_MS);
    else classList.remove("demn-slow");
  }

  function act(action) {
    wait(action);
    send(action);
  }

  /** `plot` is a string in the one-box form, and a list of sentences otherwise. */
  function typed() {
    const values = (kind) => [...fields.querySelectorAll(`textarea.${kind}`)].map((field) => field.value);
    return { plot: values("box")[0] ?? values("sentence"), endings: values("ending") };
  }

  const remember = () => draft.set({ base: data.code, ...typed() });
  const predict = () => act({ type: "predict", ...typed() });

  function field(kind, name, label, value, placeholder) {
    const grow = () => (wrapper.dataset.copy = input.value); // an unseen copy sets the height
    const onkeydown = (event) => {
      const submits = kind === "box" ? event.ctrlKey || event.metaKey : !event.shiftKey;
      if (event.key !== "Enter" || event.isComposing || !submits) return;
      event.preventDefault();
      predict();
    };
    const input = h(`textarea.${kind}`, { rows: 1, name, placeholder, "aria-label": label, onkeydown, oninput: () => (grow(), remember()) });
    const wrapper = h(`div.grow.${kind}`, input);
    input.value = value;
    grow();
    return wrapper;
  }

  function draw({ plot, endings }) {
    const row = (label, tone, ...inputs) => [h(`b.tag.${tone}`, label), h(`div.inputs.${tone}`, inputs)];
    const sentence = (text, n) => field("sentence", `sentence ${n + 1}`, `Sentence ${n + 1}`, text);
    const focused = root.getRootNode().activeElement?.name;
    fill(fields,
      typeof plot === "string"
        ? row("Plot", "exposition", field("box", "plot", "Plot", plot, "Four sentences, in a paragraph or one to a line. The last is the climax."))
        : [
            row("Exposition", "exposition", plot.slice(0, -1).map(sentence)),
            row("Climax", "climax", sentence(plot.at(-1), plot.length - 1)),
          ],
      endings.map((text, n) => row(`Ending ${n + 1}`, `e${n + 1}`, field("ending", `ending ${n + 1}`, `Ending ${n + 1}`, text, "One way that it could end"))));
    if (focused) fields.querySelector(`[name="${focused}"]`)?.focus({ preventScroll: true });
  }

  function showProblems(problems) {
    for (const old of fields.querySelectorAll(".problem")) old.remove();
    for (const input of fields.querySelectorAll("textarea")) input.ariaInvalid = null;
    fill(messages, problems.page && h("p.problem", problems.page));
    const plotFields = [...fields.querySelectorAll("textarea:not(.ending)")];
    for (const [name, text] of Object.entries(problems).filter(([each]) => each !== "page")) {
      const input = fields.querySelector(`[name="${name}"]`) ?? plotFields.at(-1);
      input.ariaInvalid = "true";
      input.parentElement.after(h("p.problem", { role: "alert", "data-for": name }, text));
    }
    root.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
  }

  function writeOwn() {
    draw({ plot: "", endings: ["", ""] });
    showProblems({});
    fill(source, "Your story. The verdict shown is still that of the last one.");
    remember();
    fields.querySelector("textarea").focus();
  }

  /** On a narrow screen the verdict lies under the story. */
  function revealVerdict() {
    const verdict = document.querySelector(".st-key-verdict");
    if (verdict?.getBoundingClientRect().top > root.getBoundingClientRect().bottom) verdict.scrollIntoView({ block: "start" });
  }

  const isShown = ({ s, m }) => (s ? s === data.code && m === data.model : data.isOpening);

  function followAddress() {
    const address = readAddress();
    if (!isShown(address)) act({ type: "link", value: address.s ?? "", model: address.m ?? "" });
  }

  const options = (entries) => entries.map(([value, label]) => h("option", { value }, label));
  const sample = () => act({ type: "sample", value: kind.value });
  const kind = h("select", { "aria-label": "Kind of story to sample", onchange: sample }, options(Object.entries(KINDS)));
  const examples = h("select.examples", { "aria-label": "Examples", onchange: () => act({ type: "example", value: examples.value }) });
  const twin = button("Show its twin", () => act({ type: "twin" }));
  fill(root,
    h("div.card-head", h("span.kicker", "Story"), h("div.joined", button("Sample", sample), kind), examples),
    messages, fields,
    h("div.buttons.actions", button("Write your own", writeOwn), twin, button("Predict", predict, { class: "primary" })),
    source);
  addEventListener("popstate", followAddress, { signal });
  signal.addEventListener("abort", () => wait(null));

  if (booth) {
    let timer;
    const reset = () => {
      dispatchEvent(new Event("demn-idle"));
      act({ type: "link" });
      root.scrollIntoView({ block: "center" });
    };
    const wake = () => (clearTimeout(timer), (timer = setTimeout(reset, BOOTH_IDLE_MS)));
    for (const type of ["pointerdown", "pointermove", "keydown", "wheel"]) addEventListener(type, wake, { signal, capture: true });
    signal.addEventListener("abort", () => clearTimeout(timer));
    wake();
  }

  return (next) => {
    const last = data;
    data = next;
    const isNew = last?.session !== data.session; // a first load, or a server that has restarted
    const answered = !isNew && last.handled !== data.handled;
    const action = answered ? waitingFor?.type : null;
    const lost = isNew && waitingFor;
    if (answered || isNew) wait(null);

    if (JSON.stringify(last?.examples) !== JSON.stringify(data.examples)) {
      fill(examples, h("option", { value: "", hidden: true }, "Examples"),
        Object.entries(data.examples).map(([label, titles]) =>
          titles.length > 0 && h("optgroup", { label }, options(titles.map((title) => [title, title])))));
    }
    if (!last || (!isNew && last.revision !== data.revision)) {
      const resumes = (!last || (action === "link" && !booth)) && draft.get()?.base === data.code;
      if (last && !resumes) draft.set({});
      const { plot, endings } = resumes ? draft.get() : data;
      // Fields that are right already stay, and so does the cursor.
      if (JSON.stringify({ plot, endings }) !== JSON.stringify(typed())) draw({ plot, endings });
      if (action !== "example") examples.value = "";
    }
    if (answered || last?.source !== data.source) {
      fill(source, data.split
        ? `Split into ${data.plot.length} sentences. To split one again, press Shift+Enter inside it; to drop one, empty it.`
        : data.source);
    }
    twin.hidden = !data.hasTwin;
    if (answered) showProblems(data.problems);

    const failed = Object.keys(data.problems).length > 0;
    if (lost) act({ model: last.model, ...lost });
    else if (isNew && readAddress().s) followAddress();
    else if (!waitingFor && !(failed && action === "link") && !isShown(readAddress())) {
      // A booth keeps no history: its address only ever goes back to the bare one.
      if (booth) writeAddress({ s: null, m: null, v: null });
      else writeAddress({ s: data.code, m: data.model }, { push: !isNew && action !== "link" });
    }
    if (action === "predict" && !failed) requestAnimationFrame(revealVerdict);
  };
}

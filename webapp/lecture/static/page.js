// The Lecture page. Its address holds m (the model), s (the input) and v (the step, from 1).
import chains from "./chains.js";
import entnet from "./entnet.js";
import { DAMAGED, pack, shareCard, unpack } from "./link.js";
import memnet from "./memnet.js";
import refreader from "./refreader.js";
import { makeStage } from "./stage.js";
import { ask, button, fill, h, readAddress, writeAddress } from "./story.js";

const VIEWS = { memnet, entnet, chains, refreader };
const POLL_MS = 600;

function waitingNote({ state, received, total }) {
  if (state !== "downloading" || !total) return h("p.note", "The model is loading. It will answer in a moment.");
  const size = `${Math.round(received / 1e6)} of ${Math.round(total / 1e6)} MB`;
  return [h("p.note", `Downloading the model, once: ${size}`), h("progress", { value: received, max: total, "aria-label": "Download" })];
}

function build(root, { examples, checkpoint, publicUrl }, signal) {
  const drafts = {}; // by model: what its boxes held when it was left
  let [model, boxes, turn] = [null, [], null];
  const [intro, form, notes, share] = [h("div.intro"), h("div.boxes"), h("div.notes"), h("div.output.sharing")];
  const [alerts, status] = [h("div", { role: "alert" }), h("div", { role: "status" })];
  const picker = h("select", { "aria-label": "Examples", onchange: () => run(examples[model][picker.value].fields) });
  const tabs = h("div.tabs", { role: "group", "aria-label": "Model" }, Object.entries(VIEWS).map(([name, { title }]) =>
    button(title, () => name !== model && (choose(name), run(drafts[name] ?? examples[name][0].fields)), { "data-model": name })));
  const stage = makeStage(root, signal, () => (writeAddress({ v: stage.step + 1 }), drawShare()));
  const result = h("section.card.result", { "aria-label": "What the model does" }, status, stage.element, notes);
  const sharing = button("Share", () => ((sharing.ariaExpanded = String(sharing.ariaExpanded !== "true")), drawShare()), { "aria-expanded": "false" });
  const drawShare = () => fill(share, sharing.ariaExpanded === "true" && shareCard(publicUrl));
  const typed = () => boxes.map((box) => box.value);
  const mirror = (box) => (box.parentElement.dataset.copy = box.value); // the copy sets its height

  async function submit() {
    const answered = await run(typed());
    // On a phone the result lies below the form.
    if (answered && result.offsetTop > form.offsetTop) result.scrollIntoView({ block: "start" });
  }

  function choose(name) {
    if (model) drafts[model] = typed();
    model = name;
    const { title, slides, idea, fields } = VIEWS[name];
    for (const tab of tabs.children) tab.ariaPressed = String(tab.dataset.model === name);
    fill(intro, h("div.section-head", h("h2", title), h("span.small", `Slides ${slides}`)), h("p.idea", idea));
    fill(picker, h("option", { value: "", hidden: true }, "Examples"), examples[name].map((example, n) => h("option", { value: n }, example.title)));
    boxes = fields.map(({ label, long }) => h("textarea", {
      rows: 1,
      "aria-label": label,
      oninput: ({ target }) => mirror(target),
      onkeydown: (event) => {
        if (event.key !== "Enter" || event.isComposing || (long && !event.ctrlKey && !event.metaKey)) return;
        event.preventDefault();
        submit();
      },
    }));
    fill(form, fields.map(({ label, long, tone }, n) =>
      h("label", h(`b.tag.${tone ?? "option"}`, label), h(`span.grow${long ? ".long" : ""}`, boxes[n]))));
    stage.show(null);
    fill(notes);
  }

  /** Asks until the model has loaded. Gives nothing if a later run has begun. */
  async function answerTo(fields, mine) {
    while (mine === turn && !signal.aborted) {
      const reply = await ask("lecture/answer", { model, fields, checkpoint });
      if (!reply.waiting) return reply;
      if (mine === turn) fill(status, waitingNote(reply.waiting));
      await new Promise((wake) => setTimeout(wake, POLL_MS));
    }
  }

  /** `arrival` is for an address that is already there: {step, problem}. */
  async function run(fields, arrival) {
    const mine = (turn = {});
    const view = VIEWS[model];
    const place = examples[model].findIndex((example) => JSON.stringify(example.fields) === JSON.stringify(fields));
    boxes.forEach((box, n) => ((box.value = fields[n]), mirror(box)));
    picker.value = place < 0 ? "" : place;
    result.ariaBusy = "true";
    fill(alerts, arrival?.problem && h("p.problem", `${arrival.problem} Here is an example instead.`));
    const [answer, s] = await Promise.all([answerTo(fields, mine).catch((error) => error), pack(fields)]);
    if (mine !== turn || signal.aborted) return false;
    result.ariaBusy = "false";
    const failed = answer instanceof Error;
    const example = examples[model][place];
    // An old answer never stands beside a new input.
    stage.show(failed ? null : { view, answer, example }, arrival?.step);
    fill(status, failed && h("p.small", "There is no answer to show."));
    if (failed) fill(alerts, h("p.problem", answer.message));
    fill(notes, !failed && [...view.notes(answer, example), answer.score].filter(Boolean).map((text) => h("p.small", text)));
    const now = readAddress();
    writeAddress({ m: model, s, v: !failed && stage.step + 1 }, { push: !arrival && (now.m !== model || now.s !== s) });
    drawShare();
    return !failed;
  }

  async function followAddress() {
    const { m = "memnet", s, v } = readAddress();
    const isKnown = Object.hasOwn(VIEWS, m);
    choose(isKnown ? m : "memnet");
    const mine = (turn = {});
    const opening = examples[model][0].fields;
    const fields = !isKnown ? new Error(DAMAGED) : s ? await unpack(s, opening.length).catch((error) => error) : opening;
    if (mine !== turn) return;
    if (fields instanceof Error) run(opening, { problem: fields.message });
    else run(fields, { step: /^[1-9]\d*$/.test(v) ? v - 1 : undefined });
  }

  fill(root, tabs, intro, h("div.desk",
    h("section.card.input", { "aria-label": "Input" }, h("div.card-head", h("span.kicker", "Input"), picker), form, alerts,
      h("div.buttons.actions", sharing, button("Run", submit, { class: "primary" })), share),
    result));
  const { pathname } = location;
  addEventListener("popstate", () => location.pathname === pathname && followAddress(), { signal });
  followAddress();
}

const pages = new WeakMap();

/** Streamlit calls this again on every change of theme. */
export function open({ parentElement, data }) {
  if (pages.has(parentElement)) return;
  const [root, life] = [h("div.demn.lecture"), new AbortController()];
  life.signal.addEventListener("abort", () => (root.remove(), pages.delete(parentElement)));
  pages.set(parentElement, life);
  parentElement.append(root);
  build(root, data, life.signal);
}

export const close = ({ parentElement }) => pages.get(parentElement)?.abort();

// The Lecture page. Its address holds m (the model), s (the input) and v (the step, from 1).

import { explored, onHistory, readAddress, storage, writeAddress } from "../../shared/static/address.js";
import { button, fill, growingField, h, small } from "../../shared/static/dom.js";
import { postJson } from "../../shared/static/http.js";
import { keyOf } from "../../shared/static/keyboard.js";
import chains from "../../shared/static/model-chains.js";
import entnet from "../../shared/static/model-entnet.js";
import memnet from "../../shared/static/model-memnet.js";
import refreader from "../../shared/static/model-refreader.js";
import { linkToShare } from "../../shared/static/share.js";
import { makeStage } from "./stage.js";

const VIEWS = { memnet, entnet, chains, refreader };
const POLL_MS = 600;

function waitingNote({ state, received, total }) {
  if (state !== "downloading" || !total) return h("p.note", "The model is loading. It will answer in a moment.");
  const size = `${Math.round(received / 1e6)} of ${Math.round(total / 1e6)} MB`;
  return [
    h("p.note", `Downloading the model, once: ${size}`),
    h("progress", { value: received, max: total, "aria-label": "Download" }),
  ];
}

/** The page's present address, to copy or scan. */
function shareCard(publicUrl) {
  const link = `${publicUrl ? `${publicUrl}/lecture` : location.origin + location.pathname}${location.hash}`;
  return [
    small("The link restores this model, input and step. The input is inside it; the server keeps no copy."),
    linkToShare(link, "Link to this view"),
  ];
}

/** @param {HTMLElement} root */
export function mount(root, { examples, publicUrl }, signal) {
  root.classList.add("lecture");
  if (explored.plot) examples.chains[0].fields = [explored.plot.join("\n"), ...explored.endings];
  const left = {}; // by model: what its boxes held when it was left
  const drafts = storage("sessionStorage", "demn.lecture"); // by model, what was last typed; and that model
  const draftOf = (name) => drafts.get()?.[name];
  let [model, boxes, turn] = [null, [], 0];
  const [intro, form, notes, share] = [h("div.intro"), h("div.boxes"), h("div.notes"), h("div.output.sharing")];
  const [alerts, status] = [h("div", { role: "alert" }), h("div", { role: "status" })];
  const picker = h("select", {
    "aria-label": "Examples",
    onchange: () => run(examples[model][picker.value]?.fields ?? draftOf(model)),
  });
  const own = h("option", { value: "own" }, "What you typed");
  const tabs = h(
    "div.tabs",
    { role: "group", "aria-label": "Model" },
    Object.entries(VIEWS).map(([name, { title }]) => button(title, () => switchTo(name), { "data-model": name })),
  );
  const stage = makeStage(root, signal, () => {
    writeAddress({ v: stage.step + 1 });
    drawShare();
  });
  const result = h("section.card.result", { "aria-label": "What the model does" }, status, stage.element, notes);
  const sharing = button("Share", toggleShare, { "aria-expanded": "false" });
  const drawShare = () => fill(share, sharing.ariaExpanded === "true" && shareCard(publicUrl));
  const typed = () => boxes.map(({ input }) => input.value);

  function toggleShare() {
    sharing.ariaExpanded = String(sharing.ariaExpanded !== "true");
    drawShare();
  }

  function switchTo(name) {
    if (name === model) return;
    choose(name);
    run(left[name] ?? draftOf(name) ?? examples[name][0].fields);
  }

  async function submit() {
    const answered = await run(typed());
    // On a phone the result lies below the form.
    if (answered && result.offsetTop > form.offsetTop) result.scrollIntoView({ block: "start" });
  }

  function choose(name) {
    if (model) left[model] = typed();
    model = name;
    const { title, slides, idea, fields } = VIEWS[name];
    for (const tab of tabs.querySelectorAll("button")) tab.ariaPressed = String(tab.dataset.model === name);
    fill(intro, h("div.section-head", h("h2", title), h("span.small", `Slides ${slides}`)), h("p.idea", idea));
    fill(
      picker,
      h("option", { value: "", hidden: true }, "Examples"),
      examples[name].map((example, n) => h("option", { value: n }, example.title)),
      draftOf(name) && own,
    );
    boxes = fields.map(({ label, long }) =>
      growingField(long ? "long" : "", "", {
        "aria-label": label,
        oninput: () => {
          drafts.set({ ...drafts.get(), [name]: typed(), model: name });
          picker.append(own);
          picker.value = "";
        },
        onkeydown: (event) => {
          if (keyOf(event) !== "Enter" || (long && !event.ctrlKey && !event.metaKey)) return;
          event.preventDefault();
          submit();
        },
      }),
    );
    fill(
      form,
      fields.map(({ label, tone }, n) => h("label", h(`b.tag.${tone ?? "option"}`, label), boxes[n].wrapper)),
    );
    stage.show(null);
    fill(notes);
  }

  /** Asks until the model has loaded. Gives nothing if a later run has begun. */
  async function answerTo(fields, mine) {
    while (mine === turn && !signal.aborted) {
      const reply = await postJson("lecture/answer", { model, fields, checkpoint: explored.model });
      if (!reply.waiting) return reply;
      if (mine === turn) fill(status, waitingNote(reply.waiting));
      await new Promise((wake) => setTimeout(wake, POLL_MS));
    }
  }

  /** `arrival` is for an address that is already there: {step, problem}. */
  async function run(fields, arrival) {
    const mine = ++turn;
    const view = VIEWS[model];
    const place = examples[model].findIndex((example) => JSON.stringify(example.fields) === JSON.stringify(fields));
    for (const [n, box] of boxes.entries()) box.write(fields[n]);
    picker.value = place < 0 ? "" : place;
    result.ariaBusy = "true";
    fill(alerts, arrival?.problem && h("p.problem", `${arrival.problem} Here is an example instead.`));
    const asked = [answerTo(fields, mine), postJson("lecture/pack", { fields })];
    const [answer, { code: s }] = await Promise.all(asked.map((reply) => reply.catch((error) => error)));
    if (mine !== turn || signal.aborted) return false;
    result.ariaBusy = "false";
    const failed = answer instanceof Error;
    const example = examples[model][place];
    // An old answer never stands beside a new input.
    stage.show(failed ? null : { view, answer, example }, arrival?.step);
    fill(status, failed && small("There is no answer to show."));
    if (failed) fill(alerts, h("p.problem", answer.message));
    fill(notes, !failed && [...view.notes(answer, example), answer.score].filter(Boolean).map((text) => small(text)));
    const now = readAddress();
    writeAddress({ m: model, s, v: !failed && stage.step + 1 }, { push: !arrival && (now.m !== model || now.s !== s) });
    drawShare();
    return !failed;
  }

  async function followAddress() {
    const { m = drafts.get()?.model ?? "memnet", s, v } = readAddress();
    choose(Object.hasOwn(VIEWS, m) ? m : "memnet");
    const mine = ++turn;
    const opening = examples[model][0].fields;
    const isBare = !s && m === model;
    const opened = isBare
      ? { fields: draftOf(model) ?? opening }
      : await postJson("lecture/unpack", { model: m, code: s }).catch((error) => error);
    if (mine !== turn) return;
    if (opened instanceof Error) run(opening, { problem: opened.message });
    else run(opened.fields, { step: /^[1-9]\d*$/.test(v) ? Number(v) - 1 : undefined });
  }

  const head = h("div.card-head", h("span.kicker", "Input"), picker);
  const actions = h("div.buttons.actions", sharing, button("Run", submit, { class: "primary" }));
  const input = h("section.card.input", { "aria-label": "Input" }, head, form, alerts, actions, share);
  fill(root, tabs, intro, h("div.workspace", input, result));
  onHistory(followAddress, signal);
  followAddress();
}

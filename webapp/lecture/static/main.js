// The Memory models page. Its address holds m (the model), s (the input), v (the step, from 1) and,
// for the chains, c (the checkpoint of DEMN beside them).

import { explored, onHistory, readAddress, storage, writeAddress } from "../../shared/static/address.js";
import { button, fill, growingField, h, note, primary, problem, small } from "../../shared/static/dom.js";
import { pause, postJson } from "../../shared/static/http.js";
import { takeKey } from "../../shared/static/keyboard.js";
import { MODEL_VIEWS } from "../../shared/static/model-views.js";
import { linkToShare } from "../../shared/static/share.js";
import { makeStage } from "./stage.js";

const PAPERS = {
  memnet: "Sukhbaatar, Szlam, Weston and Fergus (2015), “End-to-End Memory Networks”",
  entnet: "Henaff, Weston, Szlam, Bordes and LeCun (2017), “Tracking the World State with Recurrent Entity Networks”",
  chains: "Liu, Cohn and Baldwin (2018), “Narrative Modeling with Memory Chains and Semantic Supervision”",
  refreader: "Liu, Zettlemoyer and Eisenstein (2019), “The Referential Reader”",
};
const POLL_MS = 600;

function waitingNote({ state, received, total }) {
  if (state !== "downloading" || !total) return note("The model is loading. It will answer in a moment.");
  const size = `${Math.round(received / 1e6)} of ${Math.round(total / 1e6)} MB`;
  const bar = h("progress", { value: received, max: total, "aria-label": "Download" });
  return [note(`Downloading the model, once: ${size}`), bar];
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
  if (explored.plot)
    Object.assign(examples.chains[0], {
      fields: [explored.plot.join("\n"), ...explored.endings],
      truth: explored.answer,
    });
  const left = {}; // by model: what its boxes held when it was left
  // By model, what was last typed; that model; and until it is run, the input that it was typed `over`.
  const drafts = storage("sessionStorage", "demn.lecture");
  const keep = (fields) => drafts.set({ ...drafts.get(), ...fields });
  const draftOf = (name) => drafts.get()?.[name];
  let [model, boxes, turn] = [null, [], 0];
  let linked; // the checkpoint of DEMN that the link named
  const [intro, form, notes, share] = [h("div.intro"), h("div.stack"), h("div.notes"), h("div.output.sharing")];
  const [alerts, status] = [h("div", { role: "alert" }), h("div", { role: "status" })];
  const picker = h("select", {
    "aria-label": "Examples",
    onchange: () => run(examples[model][picker.value]?.fields ?? draftOf(model)),
  });
  const own = h("option", { value: "own" }, "What you typed");
  const tabs = Object.entries(MODEL_VIEWS).map(([name, { title }]) =>
    button(title, () => switchTo(name), { value: name }),
  );
  const stage = makeStage(root, signal, () => {
    writeAddress({ v: stage.step + 1 });
    drawShare();
  });
  const result = h("section.card.result", { "aria-label": "What the model does" }, status, stage.element, notes);
  const sharing = button("Share", toggleShare, { "aria-expanded": "false" });
  const drawShare = () => fill(share, sharing.ariaExpanded === "true" && shareCard(publicUrl));
  const typed = () => boxes.map(({ input }) => input.value);

  function keepDraft() {
    keep({ [model]: typed(), model, over: readAddress().s });
    picker.append(own);
    picker.value = "";
  }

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
    const { title, idea, fields } = MODEL_VIEWS[name];
    for (const tab of tabs) tab.ariaPressed = String(tab.value === name);
    fill(intro, h("div.section-head", h("h2", title), h("span.small", PAPERS[name])), h("p.idea", idea));
    fill(
      picker,
      h("option", { value: "", hidden: true }, "Examples"),
      examples[name].map((example, n) => h("option", { value: n }, example.title)),
      draftOf(name) && own,
    );
    boxes = fields.map(({ label, long }) =>
      growingField(long ? "long" : "", "", {
        "aria-label": label,
        oninput: keepDraft,
        onkeydown: (event) => takeKey(event, { Enter: (!long || event.ctrlKey || event.metaKey) && submit }),
      }),
    );
    const labelled = ({ label, tone = "option" }, n) => h("label.stack", h(`b.tag.${tone}`, label), boxes[n].wrapper);
    fill(form, fields.map(labelled));
    stage.show(null);
    fill(notes);
  }

  /** Asks until the model has loaded. Gives nothing if a later run has begun. */
  async function answerTo(fields, mine) {
    while (mine === turn && !signal.aborted) {
      const beside = { checkpoint: linked ?? explored.model, linked: Boolean(linked) };
      const reply = await postJson("lecture/answer", { model, fields, ...beside });
      if (!reply.waiting) return reply;
      if (mine === turn) fill(status, waitingNote(reply.waiting));
      await pause(POLL_MS);
    }
  }

  /** `arrival` is for an address that is already there: {step, problem}. */
  async function run(fields, arrival) {
    const mine = ++turn;
    const view = MODEL_VIEWS[model];
    const place = examples[model].findIndex((example) => JSON.stringify(example.fields) === JSON.stringify(fields));
    for (const [n, box] of boxes.entries()) box.write(fields[n]);
    keep({ over: null });
    picker.value = place < 0 ? "" : place;
    result.ariaBusy = "true";
    fill(alerts, arrival?.problem && problem(`${arrival.problem} Here is an example instead.`));
    const asked = [answerTo(fields, mine), postJson("lecture/pack", { fields })];
    const [answer, { code: s }] = await Promise.all(asked.map((reply) => reply.catch((error) => error)));
    if (mine !== turn || signal.aborted) return false;
    result.ariaBusy = "false";
    const failed = answer instanceof Error;
    const example = examples[model][place];
    // An old answer never stands beside a new input.
    stage.show(failed ? null : { view, answer, example }, arrival?.step);
    fill(status, failed && small("There is no answer to show."));
    if (failed) fill(alerts, problem(answer.message));
    const c = answer.demn?.checkpoint;
    const absent = linked && c && c !== linked && `The link's DEMN, “${linked}”, is not available on this server.`;
    const remarks = failed ? [] : [absent, ...view.notes(answer, example), answer.score, answer.deviceNote];
    fill(notes, remarks.map(small));
    const now = readAddress();
    const push = !arrival && (now.m !== model || now.s !== s);
    writeAddress({ m: model, s, v: !failed && stage.step + 1, c }, { push });
    drawShare();
    return !failed;
  }

  async function followAddress() {
    const { m = drafts.get()?.model ?? "memnet", s, v, c } = readAddress();
    linked = c ?? linked;
    choose(Object.hasOwn(MODEL_VIEWS, m) ? m : "memnet");
    const mine = ++turn;
    const opening = examples[model][0].fields;
    const isBare = !s && m === model;
    const opened = isBare
      ? { fields: draftOf(model) ?? opening }
      : await postJson("lecture/unpack", { model: m, code: s }).catch((error) => error);
    if (mine !== turn) return;
    const isUnrun = s && drafts.get()?.over === s && drafts.get().model === model;
    if (opened instanceof Error) run(opening, { problem: opened.message });
    else run(opened.fields, { step: /^[1-9]\d*$/.test(v) ? Number(v) - 1 : undefined });
    if (!isUnrun) return;
    for (const [n, box] of boxes.entries()) box.write(draftOf(model)[n]);
    keepDraft();
  }

  const head = h("div.card-head", h("span.kicker", "Input"), picker);
  const actions = h("div.toolbar.actions", sharing, primary("Run", submit));
  const input = h("section.card.input", { "aria-label": "Input" }, head, form, alerts, actions, share);
  fill(root, h("div.tabs", { role: "group", "aria-label": "Model" }, tabs), intro, h("div.workspace", input, result));
  onHistory(followAddress, signal);
  followAddress();
}

// Challenge it: strike words out, test the highlights, switch parts off, ask the other model.

import { marginBars } from "../../shared/static/charts.js";
import { button, buttons, fill, h, liveOutput, panel, report, rove, small } from "../../shared/static/dom.js";
import { choiceOf, largest, percent, quote, signed, verdictChip } from "../../shared/static/format.js";
import { flow, partsOf, shadedExposition, turnName, weightLegend, wordSpan } from "../../shared/static/prose.js";
import { figure } from "../../shared/static/save.js";
import { probe } from "./probes.js";

const FULL_EFFECT = 2; // log-odds

/** @param {Explanation} story */
function beforeAndAfter(story, margin, label) {
  const flipped = choiceOf(margin) !== choiceOf(story.margin);
  return h(
    "p.versus",
    { "data-margin": margin },
    "As written ",
    verdictChip(story.margin),
    ` → ${label} `,
    verdictChip(margin),
    " · ",
    flipped ? h("b", "The verdict changes.") : `The margin moves by ${Math.abs(margin - story.margin).toFixed(2)}.`,
  );
}

/** @param {Explanation} story */
function strikePanel(story) {
  const history = [new Set()];
  const output = liveOutput();
  const toggles = [];

  function update() {
    const struck = history.at(-1);
    for (const [element, words] of toggles) element.ariaPressed = String(words.every(({ n }) => struck.has(n)));
    undo.disabled = restore.disabled = history.length === 1;
    report(output, async () => {
      if (!struck.size) return h("p.versus", "As written ", verdictChip(story.margin));
      const { margin } = await probe(story, "strike", { words: [...struck] });
      return beforeAndAfter(story, margin, "struck out");
    });
  }

  function keep(steps) {
    history.splice(steps);
    update();
  }

  function toggle(label, words, properties) {
    const element = button(
      label,
      () => {
        const struck = new Set(history.at(-1));
        const all = words.every(({ n }) => struck.has(n));
        for (const { n } of words) struck[all ? "delete" : "add"](n);
        history.push(struck);
        update();
      },
      properties,
    );
    toggles.push([element, words]);
    return element;
  }

  const line = (words, place) => {
    const fromEnd = story.sentences.length - place;
    const [label, tone] =
      fromEnd > 3
        ? [`Sentence ${place + 1}`, "exposition"]
        : fromEnd === 3
          ? ["Climax", "climax"]
          : [`Ending ${3 - fromEnd}`, `e${3 - fromEnd}`];
    const read = words.filter((word) => word.read);
    const head =
      fromEnd > 2
        ? toggle(label, read, { class: `tag ${tone}`, "aria-label": `${label}: strike out` })
        : h(`b.tag.${tone}`, label);
    const render = (word) =>
      word.read ? toggle(word.text, [word], { class: "strikable", "data-n": word.n }) : word.text;
    return [head, h("p.prose", flow([words], render))];
  };
  const text = h("div.lines", story.sentences.map(line));
  const undo = button("Undo", () => keep(-1));
  const restore = button("Restore all", () => keep(1));
  rove([...text.querySelectorAll("button")]);
  update();
  return panel(
    "strike",
    "Strike something out",
    small("Select a word, or a sentence by its label, and the model reads the story without it."),
    text,
    output,
    buttons(undo, restore),
  );
}

/** @param {Explanation} story */
function checkResult(story, result) {
  const words = result.words.map((n) => quote(story.sentences.flat()[n])).join(", ");
  const [top, random] = [result.top_change, result.random_change].map((change) => change.toFixed(2));
  return [
    h("p.says", h("b", result.says)),
    h(
      "p",
      { "data-top": result.top_change, "data-random": result.random_change },
      `Deleting ${words} moves the margin by ${top}. Deleting ${result.words.length} random content words of the exposition moves it by ${random}, on average over ${result.without_random.length} draws.`,
    ),
    beforeAndAfter(story, result.without_top, "without them"),
  ];
}

/** @param {Explanation} story */
function effectsResult(story, effects) {
  const all = story.sentences.flat();
  const { exposition } = partsOf(story);
  const weights = exposition.map(({ n }) => (story.endings[0].distillation[n] + story.endings[1].distillation[n]) / 2);
  const shaded = (effect, word, title) => {
    const element = wordSpan(word, Math.min(1, Math.abs(effect) / FULL_EFFECT), { "data-effect": effect, title });
    element.classList.add(effect < 0 ? "e2" : "e1");
    if (Math.abs(effect) >= FULL_EFFECT / 10) element.append(h("sup", effect < 0 ? "2" : "1"));
    return element;
  };
  const render = (word) => shaded(effects[word.n], word, signed(effects[word.n]));
  const key = (effect) => shaded(effect, { text: effect ? `${Math.abs(effect)} for ending ` : "0", known: true });
  const strongest = largest(exposition.map(({ n }) => Math.abs(effects[n])));
  const ranked = all.filter((word) => word.read).sort((a, b) => Math.abs(effects[b.n]) - Math.abs(effects[a.n]));
  const weighted = [
    h("b.tag.exposition", "Weights, over both endings"),
    shadedExposition(story, weights),
    weightLegend("exposition"),
  ];
  const legend = h("p.legend", "Log-odds", [2, 0.5, 0, -0.5, -2].map(key));
  const measured = [h("b.tag.option", "Measured effects"), h("p.prose", flow(story.sentences, render)), legend];
  const bars = marginBars(ranked.slice(0, 5).map((word) => ({ label: quote(word), end: effects[word.n] })));
  return [
    h(
      "p.says",
      `In the exposition, ${quote(all[strongest])} has the largest effect. It holds ${percent(weights[strongest])} of the weight.`,
    ),
    figure("effects", h("div.pair", h("div", weighted), h("div", measured)), bars),
  ];
}

/** @param {Explanation} story */
function testPanel(story) {
  const [checked, measured] = [liveOutput(), liveOutput()];
  const check = () => {
    fill(checked, small("Deleting words…"));
    report(checked, async () => checkResult(story, await probe(story, "check")));
  };
  const measure = () =>
    report(measured, async (isLatest) => {
      const numbers = story.sentences
        .flat()
        .filter((word) => word.read)
        .map(({ n }) => n);
      const effects = story.sentences.flat().map(() => 0);
      const bar = h("progress", { max: numbers.length, value: 0, "aria-label": "Words measured" });
      fill(measured, bar);
      // Stops if the visitor has moved on.
      for (let done = 0; done < numbers.length && bar.isConnected && isLatest(); done += story.effectsAtOnce) {
        const words = numbers.slice(done, done + story.effectsAtOnce);
        const reply = await probe(story, "effects", { words });
        for (const [n, word] of words.entries()) effects[word] = reply.effects[n];
        bar.value = done + words.length;
      }
      return effectsResult(story, effects);
    });
  const idea = small(
    "If the weights mean something, deleting the heaviest words should move the verdict more than deleting others.",
  );
  const actions = buttons(
    button("Test this explanation", check, { class: "primary" }),
    button("Measure every word", measure),
  );
  return panel("test", "Can the highlights be believed?", idea, actions, checked, measured);
}

/** @param {Explanation} story */
function switchPanel(story) {
  const output = liveOutput();
  const parts = { distillation: "Distillation", deem: "DEEM", deeav: "DEEAV" };
  for (const [turn, view] of story.views.entries()) parts[view] = turnName(story, turn);
  const update = () =>
    report(output, async () => {
      const off = [...boxes.querySelectorAll("input")].flatMap((box) => (box.checked ? [] : box.value));
      return off.length
        ? beforeAndAfter(story, (await probe(story, "switch", { parts: off })).margin, "switched off")
        : null;
    });
  const boxes = h(
    "div.switches",
    Object.entries(parts).map(([value, label]) =>
      h("label", h("input", { type: "checkbox", value, checked: true, onchange: update }), label),
    ),
  );
  return panel(
    "switch",
    "Switch parts off",
    small(
      "This is not a retrained model: the same weights run with a part missing, which they never met in training.",
      story.gated &&
        " With distillation off, every word passes the gate. With DEEM and DEEAV off, the exposition still arrives through the gated encoder.",
    ),
    boxes,
    output,
  );
}

/** @param {Explanation} story */
function comparePanel(story, models) {
  const others = Object.entries(models).filter(([name]) => name !== story.checkpoint);
  const output = liveOutput();
  const opinion = (told) =>
    h(
      "div.opinion",
      { "data-margin": told.margin },
      h("p", h("b", told.model), " ", verdictChip(told.margin)),
      small(`${told.says.verdict} ${told.says.distillation}`),
    );
  const compare = (checkpoint) => () =>
    report(output, async () => {
      const other = await probe({ ...story, checkpoint }, "explain");
      const agree = choiceOf(other.margin) === choiceOf(story.margin);
      return [
        h("p.says", agree ? "The two models agree." : "The two models disagree."),
        opinion(story),
        opinion(other),
      ];
    });
  return (
    others.length > 0 &&
    panel(
      "compare",
      "Ask the other model",
      buttons(others.map(([name, title]) => button(`Compare with ${title}`, compare(name)))),
      output,
    )
  );
}

/** @param {Explanation} story */
export const challengeTab = (story, models) =>
  h(
    "div.panels",
    strikePanel(story),
    h("div.stack", switchPanel(story), comparePanel(story, models)),
    testPanel(story),
  );

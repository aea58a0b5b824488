// Challenge it: leave sentences out, test the highlights, switch parts off, ask another model.

import { button, buttons, fill, h, liveOutput, panel, report, says, small } from "../../shared/static/dom.js";
import { choiceOf, quote, verdictChip } from "../../shared/static/format.js";
import { turnName } from "../../shared/static/prose.js";
import { probe } from "./probes.js";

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
    flipped ? h("b", "The verdict changes.") : `It moves by ${Math.abs(margin - story.margin).toFixed(2)} points.`,
  );
}

/**
 * Ticked boxes, and the verdict that `ask` gives without those that are unticked.
 * @param {Explanation} story
 * @param {(off: string[]) => Promise<{margin: number}>} ask
 */
function switches(story, labels, outcome, ask) {
  const output = liveOutput();
  const onchange = () =>
    report(output, async () => {
      const off = [...boxes.querySelectorAll("input")].flatMap((box) => (box.checked ? [] : box.value));
      return off.length ? beforeAndAfter(story, (await ask(off)).margin, outcome) : null;
    });
  const box = ([value, label]) => h("label", h("input", { type: "checkbox", value, checked: true, onchange }), label);
  const boxes = h("div.switches", Object.entries(labels).map(box));
  return [boxes, output];
}

/** @param {Explanation} story */
function sentencesPanel(story) {
  const ask = (off) =>
    probe(story, "strike", { words: off.flatMap((place) => story.sentences[place].map(({ n }) => n)) });
  const idea = small("Untick a sentence, and the model reads the story without it.");
  return panel("sentences", "Leave a sentence out", idea, switches(story, story.plot, "left out", ask));
}

/** @param {Explanation} story */
function checkResult(story, result) {
  const words = result.words.map((n) => quote(story.sentences.flat()[n])).join(", ");
  const [top, random] = [result.top_change, result.random_change].map((change) => change.toFixed(2));
  return [
    says(h("b", result.says)),
    h(
      "p",
      `Deleting ${words} moves the verdict by ${top} points. Deleting ${result.words.length} random content words of the set-up moves it by ${random}, on average over ${result.without_random.length} draws.`,
    ),
    beforeAndAfter(story, result.without_top, "without them"),
  ];
}

/** @param {Explanation} story */
function testPanel(story) {
  const output = liveOutput();
  function check() {
    fill(output, small("Deleting words…"));
    report(output, async () => checkResult(story, await probe(story, "check")));
  }
  const idea = small(
    "If the distillation weights mean something, deleting the heaviest words should move the verdict more than deleting others.",
  );
  return panel("test", "Can the weights be believed?", idea, buttons(button("Test this explanation", check)), output);
}

/** @param {Explanation} story */
function switchPanel(story) {
  const parts = { distillation: "Distillation", deem: "The first memory (DEEM)", deeav: "The summary (DEEAV)" };
  for (const [turn, view] of story.views.entries()) parts[view] = turnName(story, turn);
  const idea = small([
    "This is not a retrained model: the same weights run with a part missing, which they never met in training.",
    story.gated &&
      " With distillation off, every word is let through. With DEEM and DEEAV off, the set-up still arrives through the encoder.",
  ]);
  const ask = (off) => probe(story, "switch", { parts: off });
  return panel("switch", "Switch parts off", idea, switches(story, parts, "switched off", ask));
}

/**
 * @param {Explanation} story
 * @param {(model: string) => void} compareWith
 */
export function challengeTab(story, models, compareWith) {
  const others = Object.entries(models).filter(([name]) => name !== story.checkpoint);
  const asks = others.map(([name, title]) => button(`Compare with ${title}`, () => compareWith(name)));
  const another = others.length > 0 && panel("compare", "Ask another model", buttons(asks));
  return h("div.panels", sentencesPanel(story), testPanel(story), switchPanel(story), another);
}

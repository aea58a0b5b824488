// The distillation weights and the three-turn memory, with the hover that links them.

import { choice, fill, h, rove, says, small } from "./dom.js";
import { largest, percent, quote, signed } from "./format.js";
import { countRead, memoryLegend, memoryTable, partsOf, shadedExposition, weightLegend, weightShade } from "./prose.js";

const CARDS = {
  kept: { title: "What it kept", term: "distillation", use: "read its weight" },
  remembered: { title: "How it made up its mind", term: "memory", use: "see where it looks" },
};
const hint = (card) => `Point at a word, tap it or tab to it, to ${CARDS[card].use}.`;

/** @param {Explanation} story */
function block(story, card, body, about, ...controls) {
  const { title, term } = CARDS[card];
  return h(
    `section.card.${card}`,
    { "data-figure": term },
    h("h2", title, h("span.term", ` (${term})`)),
    says(story.says[term]),
    h("div.figure-body", body),
    h("p.readout.live", { role: "status" }, hint(card)),
    h("div.about", small(about)),
    controls,
  );
}

/** @param {Explanation} story */
function keptCard(story) {
  const text = h("div");
  function draw(which) {
    fill(text, shadedExposition(story, story.endings[which]?.distillation));
    rove([...text.querySelectorAll(".word")]);
  }
  draw("both");
  const hasUnknown = story.sentences.flat().some((word) => !word.known);
  const unknownKey = hasUnknown && h("p.legend", h("span.word.unknown", "dotted"), "a word that it does not know");
  const whose = choice("Weights", { 0: "With ending 1", 1: "With ending 2", both: "Average" }, "both", draw);
  const use = story.gated ? "lets the heavy ones through to the rest of the story" : "passes the heavy ones on";
  const about = `The model weighs each word of the set-up and ${use}. A heavy word need not change the verdict.`;
  return block(story, "kept", [text, weightLegend("exposition"), unknownKey], about, whose);
}

/** @param {Explanation} story */
function memoryCard(story) {
  const table = memoryTable(story);
  rove([...table.querySelectorAll(".word")]);
  const meaning = story.endings[0].support
    ? "Each word then votes for its own ending or against it."
    : "Size says where the memory is active, not which ending it favours.";
  const about = `In each turn the model compares the endings with the last sentence again, and updates a memory at every word. ${meaning}`;
  return block(story, "remembered", [table, memoryLegend(story)], about);
}

/** @param {Explanation} story */
export const highlightsBlock = (story) => h("div.highlights", keptCard(story), memoryCard(story));

/**
 * Wires up everything under `root` that names a word, heat maps that open later included.
 * @param {Explanation} story
 */
export function linkHover(root, story) {
  const { exposition, climax, options } = partsOf(story);
  const say = (card, text = hint(card)) => fill(root.querySelector(`.${card} .readout`), text);
  const named = (n = "") => `.highlights [data-n${n}], .row[data-n${n}]`;
  let showing = null;

  function clear() {
    showing = null;
    for (const element of root.querySelectorAll(".lit, .attending")) element.classList.remove("lit", "attending");
    for (const card of Object.keys(CARDS)) say(card);
  }

  function showAttention(ending, place) {
    const [trace, word] = [story.endings[ending], quote(options[ending][place])];
    const kept = root.querySelector(".kept");
    kept.classList.add("attending");
    for (const [n, share] of trace.exposition[place].entries())
      kept.querySelector(`[data-n="${n}"]`).style.setProperty("--attention", weightShade(share, exposition));
    const most = (words, row) => `${quote(words[largest(row)])} (${percent(Math.max(...row))})`;
    const turns = trace.support
      ? `Its points for ending ${ending + 1}, by turn: ${trace.support.map((turn) => signed(turn[place])).join(", ")}.`
      : `Its size by turn: ${trace.memory.map((turn) => turn[place].toFixed(2)).join(", ")}.`;
    say("kept", `Now shaded by where ${word} of ending ${ending + 1} looks.`);
    say(
      "remembered",
      `${word} looks most at ${most(exposition, trace.exposition[place])} in the set-up and ${most(climax, trace.climax[place])} in the last sentence. ${turns}`,
    );
  }

  function show({ target }) {
    const n = Number(target.closest?.(named())?.dataset.n ?? NaN);
    if (n === showing) return;
    clear();
    const word = story.sentences.flat()[n];
    if (!word?.read) return;
    showing = n;
    for (const element of root.querySelectorAll(named(`="${n}"`))) element.classList.add("lit");
    const ending = options.findIndex((words) => words.includes(word));
    if (ending >= 0) return showAttention(ending, options[ending].indexOf(word));
    if (n >= exposition.length) return;
    const weight = Number(root.querySelector(`.kept [data-n="${n}"]`).dataset.value);
    const times = (weight * countRead(exposition)).toFixed(1);
    say("kept", `${quote(word)} holds ${percent(weight, 1)} of the weight: ${times} times the average.`);
  }

  for (const type of ["pointermove", "pointerdown", "focusin"]) root.addEventListener(type, show);
  root.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && clear());
}

/** @param {Explanation} story */
export function withHighlights(story, ...more) {
  const page = h("div.further", highlightsBlock(story), more);
  linkHover(page, story);
  return page;
}

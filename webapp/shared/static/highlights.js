// The distillation weights and the three-turn memory, with the hover that links them.

import { h, rove, small } from "./dom.js";
import { largest, percent, quote } from "./format.js";
import {
  countRead,
  endingLabel,
  memoryLegend,
  memoryRows,
  partsOf,
  plainWords,
  shadedExposition,
  turnName,
  weightLegend,
  weightShade,
} from "./prose.js";
import { figure } from "./save.js";

const HINT = "Point at a word, tap it, or tab to it. A word of an ending shows what it attends to.";

/** @param {Explanation} story */
const distillationNote = (story) =>
  story.gated
    ? "These weights gate what the climax and the ending can see of the exposition. A heavy word was let through; that alone does not prove that it changed the verdict."
    : "These are the words' shares in the exposition's summary vector. A heavy word was passed on; that alone does not prove that it changed the verdict.";

/** @param {Explanation} story */
function keptCard(story, ending) {
  const { climax, options } = partsOf(story);
  const option = h(`span.option-text.e${ending + 1}`, plainWords(options[ending]));
  return h(
    "div.card.kept",
    { "data-ending": ending },
    h(`b.tag.e${ending + 1}`, `Read with ending ${ending + 1}`),
    shadedExposition(story, story.endings[ending].distillation),
    h("p.prose.rest", h("span.climax", plainWords(climax)), " ", option),
    h("p.readout.live", { role: "status" }, HINT),
  );
}

/** @param {Explanation} story */
const memoryCard = (story, ending) =>
  h(
    "div.card.remembered",
    { "data-ending": ending },
    endingLabel(story, ending),
    memoryRows(story, ending, [...story.views.keys()]),
    h("p.readout.live", { role: "status" }),
  );

/** @param {Explanation} story */
export function highlightsBlock(story) {
  const turns = story.views.map((_, turn) => turnName(story, turn).replace(" ·", ":").toLowerCase());
  const hasUnknown = story.sentences.flat().some((word) => !word.known);
  const unknownKey = h("p.legend", h("span.word.unknown", "dotted"), "a word that the model does not know");
  const keys = [weightLegend("exposition"), hasUnknown && unknownKey];
  const memoryNote = `Each turn compares the ending with the climax in one way (${turns.join("; ")}) and updates a memory at every word. Size says where the memory is active, not which ending it favours.`;
  function block(name, title, card, legend, note) {
    const head = h("div.section-head", h("h2", title), h("p.says", story.says[name]));
    return h("section", head, figure(name, h("div.pair", card(story, 0), card(story, 1)), legend), small(note));
  }
  return [
    block("distillation", "What it kept of the exposition", keptCard, keys, distillationNote(story)),
    block("memory", "How its memory formed", memoryCard, memoryLegend(story), memoryNote),
  ];
}

/**
 * Wires up everything under `root` that names a word, heat maps that open later included.
 * @param {Explanation} story
 */
export function linkHover(root, story) {
  const { exposition, climax, options } = partsOf(story);
  const cards = (ending) => [...root.querySelectorAll(`.card[data-ending="${ending}"]`)];
  const say = (ending, kept = HINT, remembered = "") => {
    for (const [n, card] of cards(ending).entries()) card.querySelector(".readout").textContent = n ? remembered : kept;
  };
  let showing = null;

  function clear() {
    showing = null;
    for (const element of root.querySelectorAll(".lit, .attending")) element.classList.remove("lit", "attending");
    for (const ending of [0, 1]) say(ending);
  }

  function showAttention(ending, place) {
    const trace = story.endings[ending];
    const [kept] = cards(ending);
    kept.classList.add("attending");
    const strongest = [
      [exposition, trace.exposition],
      [climax, trace.climax],
    ].map(([words, matrix]) => {
      const row = matrix[place];
      for (const [n, word] of words.entries()) {
        kept.querySelector(`[data-n="${word.n}"]`).style.setProperty("--attention", weightShade(row[n], words));
      }
      return `${quote(words[largest(row)])} (${percent(Math.max(...row))})`;
    });
    const sizes = trace.memory.map((turn) => turn[place].toFixed(2)).join(" → ");
    say(
      ending,
      `${quote(options[ending][place])} attends most to ${strongest[0]} in the distilled exposition and ${strongest[1]} in the climax.`,
      `Size by turn: ${sizes}`,
    );
  }

  function show({ target }) {
    const n = Number(target.closest?.(".card [data-n], .row[data-n]")?.dataset.n ?? NaN);
    if (n === showing) return;
    clear();
    const word = story.sentences.flat()[n];
    if (!word?.read) return;
    showing = n;
    for (const element of root.querySelectorAll(`.card [data-n="${n}"], .row[data-n="${n}"]`))
      element.classList.add("lit");
    const ending = options.findIndex((words) => words.includes(word));
    if (ending >= 0) return showAttention(ending, options[ending].indexOf(word));
    if (n >= exposition.length) return;
    story.endings.forEach(({ distillation }, each) => {
      const times = (distillation[n] * countRead(exposition)).toFixed(1);
      say(each, `${quote(word)} holds ${percent(distillation[n], 1)} of the weight: ${times}× an even share.`);
    });
  }

  for (const type of ["pointermove", "pointerdown", "focusin"]) root.addEventListener(type, show);
  root.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && clear());
  for (const card of root.querySelectorAll(".kept")) rove([...card.querySelectorAll(".word")]);
  for (const card of root.querySelectorAll(".remembered")) rove([...card.querySelectorAll(".column[data-n]")]);
}

/** @param {Explanation} story */
export function withHighlights(story, ...more) {
  const page = h("div", highlightsBlock(story), more);
  linkHover(page, story);
  return page;
}

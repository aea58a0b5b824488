// What the four views share. Every value is shaded on one fixed scale, from 0 to 1.

import { h } from "./dom.js";
import { chance, listed, marked, quote } from "./format.js";
import { until } from "./frame.js";

export const shading = (value, properties) => ({ style: `--shade:${value}`, "data-value": value, ...properties });

/** A number on its own colour, over a bar of its length. */
export const amount = (value, properties) =>
  h(`span.level${value < 0.005 ? ".nil" : ""}`, shading(value, properties), value.toFixed(2));

const level = (value) => h("span.level", { style: `--shade:${value}` }, value);
export const scale = (title) => h("p.legend.exposition", title, [0, 0.25, 0.5, 0.75, 1].map(level));

/** `classes` is such as "hops.exposition", and `heads` are the first row's cells. */
export const grid = (classes, heads, ...parts) => h(`table.grid.${classes}`, h("thead", h("tr", heads)), parts);

/** A table that may be wider than the screen. */
export const scroller = (label, table) => h("div.wide", { tabindex: 0, role: "group", "aria-label": label }, table);

export const columnHead = (label, properties) => h("th", { scope: "col", ...properties }, label);
export const storyHead = () => columnHead("Story", { class: "said" });

/** A cell in the column that step `at` fills. */
export const stepCell = (at, step, content) =>
  h("td", { "data-now": at === step }, content && until(at <= step, content));

export const sentenceHead = (text, number) => h("th.said", { scope: "row" }, h("span.number", number), text);

export const UNSAID = "?";
export const spoken = (word) => (word === UNSAID ? "not said" : word);

/** A bAbI question with the model's answer, and the right one where that is known. */
export function answerLine(question, [best, ...others], truth, shown = true) {
  const isRight = best.word.toLowerCase() === truth?.toLowerCase();
  const rivals = others.filter((guess) => guess.chance >= 0.05);
  const runnersUp = rivals.map((guess) => `${spoken(guess.word)} ${chance(guess.chance)}`).join(", ");
  const reply = h(
    "span.reply",
    h("b.answer", spoken(best.word)),
    h("span", chance(best.chance)),
    truth && marked(isRight, "right", `the answer is ${spoken(truth)}`),
    runnersUp && h("span.small", `or ${runnersUp}`),
  );
  return h("p.asked", h("span.question", question), until(shown, reply));
}

/** What rules did to a bAbI story before the network read it. */
export function readingNotes({ standIns, restated, coached }) {
  const pairs = Object.entries(standIns).map(([word, standIn]) => `${word} as ${standIn}`);
  const rows = `${restated.length > 1 ? "rows" : "row"} ${listed(restated.map((n) => String(n + 1)))}`;
  return [
    restated.length > 0 && `Rules split joined sentences and put names for pronouns: check ${rows}.`,
    pairs.length > 0 && `A new word borrows one that the network knows: it reads ${listed(pairs)}.`,
    coached &&
      "People, places and things are symbols to it, so any name will do. It gives every answer itself; rules only mark it.",
  ];
}

export function unknownNote(words, fate) {
  const unknown = [...new Set(words.filter((word) => !word.known).map(quote))];
  return unknown.length > 0 && `Outside its vocabulary, and ${fate}: ${listed(unknown)}.`;
}

export const PUZZLE_FIELDS = [{ label: "Story", long: true }, { label: "Question" }];

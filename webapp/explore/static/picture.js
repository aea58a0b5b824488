// The story as the main picture: its words shaded by their effects, and its endings as cards.
import { button, h, rove } from "../../shared/static/dom.js";
import { flow, lean, pointsText, wordSpan } from "../../shared/static/prose.js";
import { endingCards } from "../../shared/static/verdict.js";

const namedPart = ([name, content]) => [h("span.part", name), content];
export const namedParts = (parts) => h("div.told", Object.entries(parts).map(namedPart));

/** The plot's sentences and then the endings, beside the names that the breakdown gives them. */
export function storyLayout(sentences, endings) {
  const lines = sentences.map((sentence) => h("div.sentence", sentence));
  const [setUp, last] = [lines.slice(0, -1), lines.at(-1)].map((part) => h("div.sentences", part));
  return namedParts({ "set-up": setUp, "last sentence": last, endings });
}

/**
 * Until the explanation has come there are no `sentences`, and the text is plain.
 * @param {{plot: string[], options: string[], sentences?: Word[][]}} story
 * @param {(n: number) => void} [onStrike]
 */
export function storyPicture({ plot, options, sentences }, onStrike) {
  /** @type {Map<number, HTMLElement>} */
  const words = new Map();
  /** @param {Word} word */
  function render(word) {
    if (!word.read) return word.text;
    const strikable = { class: "word", "data-n": word.n, "aria-pressed": "false" };
    const element = onStrike ? button([word.text, h("i.bar")], () => onStrike(word.n), strikable) : wordSpan(word);
    element.classList.toggle("unknown", !word.known);
    words.set(word.n, element);
    return element;
  }
  const texts = sentences?.map((sentence) => flow([sentence], render)) ?? [...plot, ...options];
  const cards = endingCards(texts.slice(-2));
  if (onStrike) rove([...words.values()]);

  /** @param {Effects | null} effects */
  function shade(effects) {
    for (const [n, word] of words) {
      if (!Number.isFinite(effects?.[n])) continue;
      lean(word, effects[n]).dataset.effect = String(effects[n]);
      word.title = pointsText(effects[n]);
    }
  }

  function strike(numbers) {
    for (const [n, word] of words) word.setAttribute("aria-pressed", String(numbers.includes(n)));
  }
  return { element: storyLayout(texts.slice(0, -2), cards.element), showVerdict: cards.show, shade, strike };
}

// The reason for a verdict in one sentence, from the words' measured effects.
import { h } from "../../shared/static/dom.js";
import { choiceOf } from "../../shared/static/format.js";
import { lean, swatch } from "../../shared/static/prose.js";

const NOTABLE = 0.25; // points; a smaller effect is not worth naming
const total = (phrases) => phrases.reduce((sum, { size }) => sum + size, 0);

/**
 * The strongest `most` words for one ending, with neighbours joined into phrases.
 * @param {Explanation} story
 * @param {Effects} effects
 */
function strongest(story, effects, sign, most) {
  const size = ({ n }) => sign * (effects[n] ?? 0);
  const named = story.sentences
    .flat()
    .filter((word) => /[\p{L}\p{N}]/u.test(word.text) && size(word) >= NOTABLE)
    .sort((a, b) => size(b) - size(a))
    .filter((word, place, [first]) => place < most && size(word) >= size(first) / 3);
  const phrases = [];
  for (const sentence of story.sentences) {
    for (const [place, word] of sentence.entries()) {
      if (!named.includes(word)) continue;
      if (!named.includes(sentence[place - 1])) phrases.push({ text: "", size: 0, sign, words: [] });
      const phrase = phrases.at(-1);
      phrase.text += (phrase.text && word.gap) + word.text;
      phrase.size += size(word);
      phrase.words.push(word.n);
    }
  }
  return phrases.sort((a, b) => b.size - a.size);
}

const quoted = (phrases) =>
  phrases.map(({ text, size, sign, words }, n) => {
    const phrase = lean(swatch(text, 0, { "data-words": words }), (sign * size) / words.length);
    return [n > 0 && (n < phrases.length - 1 ? ", " : " and "), h("span.together", "“", phrase, "”")];
  });

/**
 * @param {Explanation} story
 * @param {Effects} effects
 */
export function reason(story, effects) {
  const [picked, sign] = [choiceOf(story.margin), Math.sign(story.margin)];
  if (!picked) return ["Nothing tips it either way."];
  const [pro, con] = [strongest(story, effects, sign, 3), strongest(story, effects, -sign, 1)];
  if (total(con) > total(pro))
    return [quoted(con), ` pulled towards ending ${3 - picked}, but the story as a whole favours ending ${picked}.`];
  if (!pro.length) return ["No single word moves the verdict much."];
  const outweighed = con.length > 0 && [" and outweighed ", quoted(con)];
  return [quoted(pro), " pulled towards ", h("span.together", `ending ${picked}`), outweighed, "."];
}

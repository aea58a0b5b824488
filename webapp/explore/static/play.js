// Play: guess before the model does, or fool it with a story of your own. The score stays in the browser.
import { storage } from "../../shared/static/address.js";
import { button, buttons, h, quiet, small } from "../../shared/static/dom.js";
import { choiceOf, counted } from "../../shared/static/format.js";
import { storyLayout } from "./picture.js";

const NO_SCORE = { format: 1, rounds: 0, you: 0, model: 0, written: 0, fooled: 0 };

export function createScore(booth) {
  const kept = storage("localStorage", "demn.score", { persistent: !booth });
  /** @returns {typeof NO_SCORE} */
  const get = () => ({ ...NO_SCORE, ...kept.get() });
  function add(gains) {
    const score = get();
    for (const [name, gain] of Object.entries(gains)) score[name] += Number(gain);
    kept.set(score);
  }
  return { get, add, clear: () => kept.set(NO_SCORE) };
}

const tally = ({ rounds, you, model }) =>
  `You ${you}, the model ${model}, after ${counted(rounds, "story", "stories")}.`;

export function scoreboard({ you, model }) {
  const side = (name, points) => h("div", h("b", points), h("span", name));
  return [
    h("div.scoreboard", side("You", you), side("The model", model)),
    small("Each of you scores by picking the story's real ending. The score stays in this browser."),
  ];
}

/** @param {Store} store */
export function question(store, score) {
  const { story, verdict } = store.get();
  function guess(ending) {
    score.add({ rounds: 1, you: ending === verdict.answer, model: choiceOf(verdict.margin) === verdict.answer });
    store.guess(ending);
  }
  const option = (text, place) =>
    button([h("b.number", place + 1), h("span.text", text)], () => guess(place + 1), {
      class: `odds e${place + 1}`,
      disabled: !verdict,
    });
  return [
    storyLayout(story.plot, h("div.endings", story.endings.map(option))),
    h(
      "div.headline",
      h("h2", "Your turn: pick the real ending"),
      score.get().rounds > 0 && h("span.small", tally(score.get())),
    ),
  ];
}

/**
 * What the game has to say under a verdict.
 * @param {Store} store
 */
export function outcome(store, score) {
  const { story, verdict, round, typed } = store.get();
  const modelRight = choiceOf(verdict.margin) === verdict.answer;
  const banner = (text, ...actions) => h("div.toolbar.game", h("p", text), buttons(actions));
  if (round) {
    const results =
      round.guess === verdict.answer
        ? ["You beat the model!", "You both got it."]
        : ["You both missed it.", "The model beat you."];
    const anew = () => [score.clear(), store.play()];
    const result = h("b", results[Number(modelRight)]);
    return banner(
      [result, ` You picked ending ${round.guess}. `, h("span.together", tally(score.get()))],
      button("Next story", store.play, { class: "primary next" }),
      quiet("Reset the score", anew),
    );
  }
  if (!typed || !story.isOwn) return null;
  if (verdict.answer) {
    const { fooled, written } = score.get();
    const result = h("b", modelRight ? "It saw through you." : "You fooled it!");
    return banner([result, ` You have fooled it with ${fooled} of ${written}.`]);
  }
  function mean(ending) {
    score.add({ written: 1, fooled: ending !== choiceOf(verdict.margin) });
    store.mean(ending);
  }
  const meant = (ending) => button(`I meant ${ending}`, () => mean(ending));
  return banner("Which ending did you mean?", meant(1), meant(2));
}

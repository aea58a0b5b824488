// A pinned result beside the present one, with the words that differ marked.
import { fill, h, liveOutput, quiet, report, says, small } from "../../shared/static/dom.js";
import { choiceOf, verdictText } from "../../shared/static/format.js";
import { postJson } from "../../shared/static/http.js";
import { spaced } from "../../shared/static/prose.js";
import { doubts, endingCards } from "../../shared/static/verdict.js";
import { isVeiled } from "./store.js";

/**
 * @param {Result} result
 * @param {[string, boolean][][]} sentences Each word, with whether it differs.
 */
function side(label, result, sentences) {
  const texts = sentences.map((words) =>
    words.map(([word, differs], n) => [n > 0 && " ", differs ? h("mark", word) : word]),
  );
  const cards = endingCards(texts.slice(-2));
  cards.show(result);
  const title = h("span.kicker", `${label} · ${result.model}`);
  const plot = h("p.prose", spaced(texts.slice(0, -2)));
  return h("div.stack.opinion", { "data-margin": result.margin }, title, plot, cards.element, doubts(result));
}

/**
 * @param {Store} store
 * @param {Record<string, string>} models
 */
export function comparison(store, models) {
  const output = liveOutput();
  const unpin = quiet("Unpin", () => store.pin(null));
  const card = h(
    "section.card.comparison",
    { hidden: true },
    h("div.why-head", h("h2", "Side by side"), unpin),
    output,
  );

  /** @param {Result} pinned @param {Result} now */
  async function both(pinned, now) {
    if (!now) return small("Waiting for the verdict…");
    const { model, notes } = store.get();
    const isSameStory = pinned.code === now.code;
    const held = `Pinned: ${verdictText(pinned.margin)}.`;
    // A model that stands in for the chosen one is not what the visitor asked to compare with.
    if (isSameStory && now.checkpoint !== model)
      return [says(`${held} ${models[model]} will appear beside it once it is ready.`), small(notes[0])];
    if (isSameStory && pinned.checkpoint === now.checkpoint)
      return small(`${held} Now edit the story or change the model, and both appear here.`);
    const marked = await postJson("explore/compare", { stories: [pinned.code, now.code] });
    const isRelated = isSameStory || marked.flat(2).some(([, differs]) => differs);
    const outcome = h("b", `The verdict ${choiceOf(pinned.margin) === choiceOf(now.margin) ? "holds" : "changes"}. `);
    const change = `${verdictText(pinned.margin)} → ${verdictText(now.margin)}.`;
    return [
      says(isRelated ? [outcome, change] : "These are two different stories."),
      h("div.pair", side("Pinned", pinned, marked[0]), side("Now", now, marked[1])),
    ];
  }

  store.watch(["pinned", "editing", "round"], (state) => {
    card.hidden = !state.pinned || isVeiled(state);
  });
  let shown = null;
  store.watch(["pinned", "verdict"], async ({ pinned }) => {
    const isNew = pinned !== shown;
    shown = pinned;
    if (!pinned) return fill(output);
    await report(output, () => both(pinned, store.result()));
    if (isNew) card.scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
  return card;
}

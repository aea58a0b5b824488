// The page at /embed. Its address holds s (the story) and m (the model), as Explore's does.
import { fragmentOf, readAddress } from "../../shared/static/address.js";
import { fill, h, note, small } from "../../shared/static/dom.js";
import { queueNote } from "./queue.js";
import { solvedStory } from "./solved.js";
import { createStore } from "./store.js";

const store = createStore(new AbortController().signal);
const [notes, body] = [h("div", { role: "status" }), h("div", small("Reading the story…"))];
let solved;

store.watch(["notes", "problems", "delay"], (state) => {
  fill(notes, [state.problems.page, state.delay, state.notes].flat().map(note));
});
store.watch(["explanation"], ({ explanation: story }) => {
  if (!story) return;
  solved = solvedStory(story);
  const href = `./${fragmentOf({ s: story.code, m: story.checkpoint })}`;
  fill(body, solved.element, small(h("a", { href, target: "_blank" }, "Edit this story in DEMN")));
});
store.watch(
  ["explanation", "effects", "paused"],
  (state) => state.explanation && solved.showEffects(state, store.measureRest),
);

const open = () => store.openLink(readAddress().s, readAddress().m);
document.body.append(h("main.demn.explore", notes, body, queueNote(store)));
addEventListener("hashchange", open);
open();

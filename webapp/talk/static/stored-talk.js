// The lecturer's talk, kept in their own browser, and the changes that can be made to it.
import { storage } from "../../shared/static/address.js";
import { postJson } from "../../shared/static/http.js";
import { STORY_KINDS } from "./kinds.js";

const CLOSING = ["audience", "score"];
const kept = storage("localStorage", "demn.slides");
const collected = storage("localStorage", "demn.talk"); // by Explore, in format 1
const taken = storage("localStorage", "demn.slides-taken"); // those of them that have been added

/** @returns {Promise<Talk>} */
export const parseTalk = (text) => postJson("talk/open", { text });

const sizeOf = (talk) => new Blob([JSON.stringify(talk)]).size;

/** Without the stories that no slide tells. */
function pruned(talk) {
  const used = [...new Set(talk.slides.flatMap(({ story, twin }) => [story, twin]).filter(Number.isInteger))];
  const moved = (place) => (Number.isInteger(place) ? used.indexOf(place) : undefined);
  const slides = talk.slides.map((slide) => ({ ...slide, story: moved(slide.story), twin: moved(slide.twin) }));
  return JSON.parse(JSON.stringify({ ...talk, stories: used.map((place) => talk.stories[place]), slides }));
}

/** Puts the other talk's stories before this one's closing slides. */
function append(talk, other) {
  const told = other.slides.filter((slide) => STORY_KINDS[slide.kind]);
  const end = talk.slides.findLastIndex(({ kind }) => !CLOSING.includes(kind)) + 1;
  talk.slides.splice(end, 0, ...told.map((slide) => ({ ...slide, story: slide.story + talk.stories.length })));
  talk.stories.push(...other.stories);
}

/** Adds one of a story's slides in its usual place among the others. Gives that place. */
export function addStep(talk, story, kind) {
  const rank = (name) => Object.keys(STORY_KINDS).indexOf(name);
  const before = talk.slides.findLastIndex((slide) => slide.story === story && rank(slide.kind) < rank(kind));
  const place = before < 0 ? talk.slides.findIndex((slide) => slide.story === story) : before + 1;
  const twin = kind === "twist" ? talk.stories.push({ ...talk.stories[story], answer: undefined }) - 1 : undefined;
  talk.slides.splice(place, 0, { kind, story, twin });
  return place;
}

/** @param {{slides: number, bytes: number}} limits */
export function storedTalk(limits, onChange) {
  /** @type {Talk} */
  let talk;
  const history = [];

  /** Throws, and changes nothing, if the result could not be opened again. */
  function keep(next) {
    if (!next.slides.length) throw new Error("A talk needs at least one slide.");
    if (next.slides.length > limits.slides) throw new Error(`A talk holds at most ${limits.slides} slides.`);
    if (sizeOf(next) > limits.bytes) throw new Error(`A talk holds at most ${limits.bytes / 1000} kB of text.`);
    if (talk) history.push(talk);
    talk = pruned(next);
    kept.set(talk);
    onChange();
  }

  /** Gives what `edit` gives. */
  function change(edit) {
    const next = structuredClone(talk);
    const result = edit(next);
    keep(next);
    return result;
  }

  /** Takes in what Explore has collected since last time. Gives the number of stories. */
  async function takeCollected() {
    const name = ({ code, checkpoint }) => `${checkpoint} ${code}`;
    const all = collected.get()?.stories ?? [];
    const stories = all.filter((entry) => !taken.get()?.includes(name(entry)));
    if (stories.length) {
      const theirs = await parseTalk(JSON.stringify({ format: 1, stories }));
      if (kept.get()) change((next) => append(next, theirs));
      else keep(theirs);
    }
    taken.set(all.map(name));
    return stories.length;
  }

  return {
    get: () => talk,
    change,
    replace: keep,
    takeCollected,
    canUndo: () => history.length > 0,
    undo() {
      talk = history.pop();
      kept.set(talk);
      onChange();
    },
    /** Until it is changed, the ready talk is not stored, and so follows the model that answers. */
    isReady: () => !kept.get(),
    async load() {
      const text = JSON.stringify(kept.get());
      const found = await (kept.get() ? parseTalk(text) : postJson("talk/ready"));
      if (text !== JSON.stringify(kept.get())) return; // another was opened meanwhile
      talk = found;
      onChange();
    },
  };
}

// What follows a verdict: its explanation, then each word's effect, and any striking out.

import { pause } from "../../shared/static/http.js";
import { probe } from "./probes.js";

const RETRY_MS = 2000;
const UNASKED_WORDS = 60; // a longer story's other words wait for the button
const NO_FRAME_MS = 100; // a hidden tab paints none

const painted = () =>
  new Promise((wake) => {
    requestAnimationFrame(() => setTimeout(wake));
    setTimeout(wake, NO_FRAME_MS);
  });

/**
 * @param {() => ExploreState} get
 * @param {(patch: Partial<ExploreState>) => void} set
 * @param {AbortSignal} signal
 */
export function measuring(get, set, signal) {
  let run = 0; // only the latest goes on
  let measured = Promise.resolve();
  const stop = () => ++run;
  signal.addEventListener("abort", stop);

  async function start() {
    const mine = stop();
    if (!get().explanation) await painted(); // on the visitor's own machine, the model would take its cores
    while (mine === run && get().verdict && !get().explanation) {
      const reply = await probe({ ...get().verdict, code: get().story.code }, "explain").catch((error) => error);
      if (mine !== run) return;
      if (reply instanceof Error) {
        set({ delay: reply.message });
        await pause(RETRY_MS);
      } else set({ explanation: { ...reply, answer: get().verdict.answer }, effects: reply.effects, delay: "" });
    }
    if (mine === run && get().explanation) measured = measure(true);
  }

  /** Likeliest words first. Unasked, it gives way when the server is busy. */
  async function measure(unasked) {
    const mine = stop();
    const story = get().explanation;
    const effects = [...(get().effects ?? story.sentences.flat().map((word) => (word.read ? null : 0)))];
    const left = (unasked ? story.order.slice(0, UNASKED_WORDS) : story.order).filter((n) => effects[n] === null);
    set({ paused: false });
    while (left.length) {
      const words = left.splice(0, story.effectsAtOnce);
      const { without, message } = await probe(story, "effects", { words, unasked }).catch((error) => error);
      if (mine !== run) return;
      if (message && !unasked) set({ problems: { page: message } });
      if (!without) break;
      for (const [place, n] of words.entries()) effects[n] = story.margin - without[place];
      set({ effects: [...effects] });
    }
    set({ paused: effects.includes(null) });
  }

  const measureRest = () => (measured = measure(false));

  /** @param {number[]} words All that are to be struck out. */
  async function strike(words) {
    const earlier = get().struck;
    const struck = words.length ? { words } : null;
    set({ struck, problems: {} });
    if (!struck) return;
    const reply = await probe(get().explanation, "strike", { words }).catch((error) => error);
    if (get().struck !== struck) return;
    if (!(reply instanceof Error)) return set({ struck: { words, verdict: reply } });
    set({ struck: earlier?.verdict ? earlier : null, problems: { page: reply.message } });
  }

  /**
   * Strikes out the fewest words that it can find to turn the verdict round.
   * @returns {Promise<number[] | null>} Null if the visitor has moved on.
   */
  async function flip() {
    const { story, explanation } = get();
    const hasMovedOn = () => get().story !== story || get().verdict?.checkpoint !== explanation.checkpoint;
    await measured;
    if (!hasMovedOn() && get().paused) await measureRest();
    if (hasMovedOn()) return null;
    const support = (n) => Math.sign(explanation.margin) * (get().effects?.[n] ?? 0);
    const ranked = explanation.order.filter((n) => support(n) > 0).sort((a, b) => support(b) - support(a));
    const { words } = await probe(explanation, "flip", { words: ranked });
    if (hasMovedOn()) return null;
    if (words.length) await strike(words);
    return words;
  }

  return { start, stop, measureRest, strike, flip };
}

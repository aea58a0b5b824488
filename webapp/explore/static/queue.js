// Waiting for a verdict: the visitor's place in the queue, and the offer of a lighter model.
import { fill, h, primary } from "../../shared/static/dom.js";
import { postJson } from "../../shared/static/http.js";

const FIRST_MS = 500; // without a verdict, before the page asks for its place
const AGAIN_MS = 1500;

/**
 * One request at a time. The open request holds the place, and ending it gives the place up.
 * @param {(place: QueuePlace | null) => void} tell
 * @param {AbortSignal} signal
 */
export function queueing(tell, signal) {
  /** @type {AbortController | null} */
  let open = null;
  let last = { question: "", answer: null };
  signal.addEventListener("abort", () => open?.abort());

  async function follow(mine, model) {
    const place = await postJson("explore/place", { model }).catch(() => null);
    if (open !== mine || signal.aborted) return;
    tell(place);
    setTimeout(() => open === mine && follow(mine, model), place ? AGAIN_MS : FIRST_MS);
  }

  async function send(route, body) {
    open?.abort();
    const mine = new AbortController();
    open = mine;
    setTimeout(() => open === mine && follow(mine, body.model), FIRST_MS);
    try {
      return await postJson(route, body, {}, mine.signal);
    } catch (error) {
      if (mine.signal.reason?.model) return ask(route, { ...body, model: mine.signal.reason.model });
      throw error;
    } finally {
      if (open === mine) open = null;
    }
  }

  /** A second press for the same thing keeps the place of the first. */
  function ask(route, body) {
    const question = JSON.stringify([route, body]);
    if (!open || question !== last.question) last = { question, answer: send(route, body) };
    return last.answer;
  }

  /** Puts the open request, if there is one, to another model. */
  function turnTo(model) {
    tell(null);
    open?.abort({ model });
    return Boolean(open);
  }
  return { ask, turnTo };
}

/** @param {QueuePlace} queue */
function inWords({ place, seconds }) {
  if (!place) return "The queue is full.";
  const wait = `about ${Math.max(1, Math.round(seconds))} s`;
  return place === 1 ? `You are first in the queue: ${wait}.` : `You are number ${place} in the queue: ${wait}.`;
}

/**
 * It floats, since the button that began the wait may be anywhere on the page.
 * @param {Store} store
 */
export function queueNote(store) {
  const [text, offer] = [h("span", { role: "status" }), primary("", store.takeLighter)];
  const note = h("div.buttons.queue", { hidden: true }, text);
  store.watch(["queue"], ({ queue }) => {
    note.hidden = !queue;
    if (queue) fill(text, inWords(queue));
    if (!queue?.lighter) return offer.remove();
    offer.textContent = `Ask ${queue.lighter.title} now (less accurate)`;
    if (!offer.isConnected) note.append(offer); // moving it would take its focus
  });
  return note;
}

// The room that this browser runs: its state, and the slide that its phones should show.
import { fragmentOf, storage } from "../../shared/static/address.js";
import { pause, postJson } from "../../shared/static/http.js";

const POLL_MS = 400;
const MOST_WAITING = 12; // slides, while the server is away

export const joinLink = (root, fields) => `${root}/join${fragmentOf(fields)}`;

/**
 * @param {{root: string, problem: string}} reach where phones find this server, and why they may not
 * @param {AbortSignal} signal
 */
export function createRoom({ root, problem }, onChange, signal) {
  const kept = storage("localStorage", "demn.room");
  let [held, status, qr, trouble, shown] = [kept.get(), null, "", "", ""];
  let waiting = [];
  let wake = (_) => {};

  /** In order, so that a reveal is recorded however quickly the lecturer moves on. */
  async function send(token) {
    while (waiting.length) {
      const slide = waiting[0];
      await postJson("room/show", { token, ...slide });
      waiting = waiting.filter((other) => other !== slide);
    }
  }

  async function sync(room) {
    const { token, code } = room;
    const before = JSON.stringify([status, trouble, qr]);
    const failure = await send(token).catch((error) => error);
    const reply = await postJson("room/status", { token }).catch((error) => error);
    const image = qr || (await postJson("qr", { text: joinLink(root, { c: code }) }).catch(() => null))?.image;
    if (room !== held) return;
    if (reply.closed) return use(null);
    if (!(reply instanceof Error)) {
      status = reply;
      if (failure && waiting.length > 1) waiting.shift(); // one that is refused must not hold up the rest
    }
    [trouble, qr] = [(reply instanceof Error ? reply : failure)?.message ?? "", image];
    if (before !== JSON.stringify([status, trouble, qr])) onChange();
  }

  function use(room) {
    held = room && { id: room.id, code: room.code, token: room.token };
    [status, qr, trouble, shown, waiting] = [null, "", "", "", []];
    kept.set(held);
    wake();
    onChange();
  }

  (async () => {
    while (!signal.aborted) {
      const woken = new Promise((resolve) => {
        wake = resolve;
      });
      if (held) await sync(held);
      await (held ? Promise.race([woken, pause(POLL_MS)]) : woken);
    }
  })();

  const empty = { joined: 0, sent: 0, questions: [], picked: [], score: { of: 0, room: 0, model: 0 } };
  const address = `${root.replace(/^https?:\/\//, "")}/join`;
  return {
    use,
    get: () => held && { ...empty, ...status, ...held, qr, address, problem, trouble },
    /**
     * Tells the phones of a step. Only a vote carries its story.
     * @param {TalkStep} step
     */
    show({ title, stage, story, inviting }) {
      const { plot, options: endings, answer, checkpoint, margin } = story ?? {};
      const question = stage === undefined ? null : { plot, endings, answer, checkpoint, margin, stage };
      const slide = { heading: title, question, inviting };
      if (!held || JSON.stringify(slide) === shown) return;
      shown = JSON.stringify(slide);
      waiting = [...waiting, slide].slice(-MOST_WAITING);
      wake();
    },
  };
}

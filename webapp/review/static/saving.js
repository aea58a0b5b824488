// Saving a check that may also be open on another device.

const NOTE_CLASH = "This note was also changed elsewhere, so it now holds both versions.";
const MARK_CLASH = "That mark was changed elsewhere, and the page now shows it. Choose again to replace it.";

/**
 * Sends the changed fields of `check`, one request at a time, each with the value that it replaces.
 * What others have stored comes back into `check`, and `redraw` is then called.
 */
export function saver(check, store, status, redraw) {
  const seen = { ...check };
  let unanswered = []; // changes whose replies were lost, so that they may be stored or not
  let queue = Promise.resolve(false);
  const changed = () =>
    Object.keys(check).filter((name) => check[name] !== seen[name] || unanswered.some((sent) => name in sent));
  const pick = (values, names) => Object.fromEntries(names.map((name) => [name, values[name]]));

  /** Returns a message if one of the `sent` fields had been changed elsewhere. */
  function reconcile(sent, stored) {
    let clash = "";
    for (const [name, value] of Object.entries(stored)) {
      if (!(name in sent)) {
        if (check[name] !== seen[name]) continue; // edited meanwhile: the next request compares it
        check[name] = value;
      } else if (!unanswered.some((each) => each[name] === value)) {
        check[name] = name === "note" ? [value, check.note].filter(Boolean).join("\n") : value;
        clash = name === "note" ? NOTE_CLASH : MARK_CLASH;
      }
      seen[name] = value;
    }
    unanswered = [];
    redraw();
    return clash;
  }

  /** Resolves to whether there was anything to send. */
  async function send() {
    if (!changed().length) return false;
    let clash = "";
    for (let names = changed(); names.length; names = changed()) {
      const sent = pick(check, names);
      unanswered.push(sent);
      status.textContent = "Saving…";
      const stored = await store(sent, pick(seen, names)).catch((error) => {
        status.textContent = "Not saved";
        throw new Error(`Your marks are not saved yet. ${error.message} ${clash}`);
      });
      clash = reconcile(sent, stored) || clash;
      status.textContent = "Saved";
    }
    if (clash) throw new Error(clash);
    return true;
  }

  return { unsaved: () => changed().length > 0, save: () => (queue = queue.then(send, send)) };
}

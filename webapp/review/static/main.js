// Which screen the link's fragment opens.

import { readAddress, writeAddress } from "../../shared/static/address.js";
import { fill, h } from "../../shared/static/dom.js";
import { entrance, invitation } from "./entrance.js";
import { judge } from "./judging.js";
import { ownerBar, signIn } from "./owner.js";

/** @param {HTMLElement} root */
export function mount(root, data, signal) {
  root.classList.add(data.owner ? "owner" : "review");
  let visit = new AbortController();

  async function open({ joined = false } = {}) {
    visit.abort();
    visit = new AbortController();
    const { owner, join, me } = readAddress();
    if (owner) writeAddress({ owner: null });
    if (data.owner) {
      // The server may have restarted with a new token since this page was drawn.
      const failure = owner && (await signIn(owner).catch((error) => error.message));
      return ownerBar(root, visit.signal, failure);
    }
    const screen = h("div");
    fill(root, screen);
    try {
      if (owner) await signIn(owner);
      else if (me) await judge(screen, me, { ...data, joined }, visit.signal);
      else if (join) await invitation(screen, join, open);
      else entrance(screen, open);
    } catch (error) {
      entrance(screen, open, error.message);
    }
  }

  // Outside a shadow root a field does not look like one, and Streamlit would rerun on R.
  const isTyping = () => root.querySelector("input:focus, textarea:focus");
  root.addEventListener("keydown", (event) => isTyping() && event.stopPropagation());
  addEventListener("hashchange", () => open(), { signal });
  signal.addEventListener("abort", () => visit.abort());
  open();
}

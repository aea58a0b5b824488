// Streamlit's entry points, and which screen the link's fragment opens.
import { entrance, invitation, signIn, signOutButton } from "./entrance.js";
import { judge } from "./judging.js";
import { fill, h, readAddress, writeAddress } from "./story.js";

const lives = new WeakMap();

export function mount({ parentElement, data }) {
  if (lives.has(parentElement)) return;
  const root = h(data.owner ? "div.demn.owner" : "div.demn.review");
  const life = new AbortController();
  let visit = new AbortController();

  async function open({ joined = false } = {}) {
    visit.abort();
    visit = new AbortController();
    const { owner, join, me } = readAddress();
    if (owner) writeAddress({ owner: null });
    if (data.owner) return fill(root, signOutButton());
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
  root.addEventListener("keydown", (event) => event.target.matches("input, textarea") && event.stopPropagation());
  addEventListener("hashchange", () => open(), { signal: life.signal });
  life.signal.addEventListener("abort", () => (visit.abort(), root.remove()));
  lives.set(parentElement, life);
  parentElement.append(root);
  open();
}

export function unmount({ parentElement }) {
  lives.get(parentElement)?.abort();
  lives.delete(parentElement);
}

// Signing in and out, and what the owner's page needs from the browser.
import { button, fill, h } from "../../shared/static/dom.js";
import { alertOf, postReview } from "./server.js";

const signOuts = new BroadcastChannel("demn-sign-out");

/** Streamlit reads cookies only when it connects. */
function reconnect() {
  const set = new URLSearchParams(location.search).get("set");
  history.replaceState(history.state, "", location.pathname + (set ? `?${new URLSearchParams({ set })}` : ""));
  location.reload();
}

export async function signIn(token) {
  await postReview("sign-in", {}, { Authorization: `Bearer ${encodeURIComponent(token)}` });
  reconnect();
}

async function signOut() {
  await postReview("sign-out");
  signOuts.postMessage(null);
  reconnect();
}

/** A button's work can move another button under the pointer, such as the next story's. */
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest(".stButton")) event.stopPropagation();
}

export function ownerBar(root, signal, message) {
  const problem = h("span", alertOf(message));
  const leave = () => signOut().catch((error) => fill(problem, alertOf(error.message)));
  fill(root, problem, button("Sign out", leave));
  signOuts.addEventListener("message", reconnect, { signal });
  addEventListener("click", ignoreSecondClick, { capture: true, signal });
}

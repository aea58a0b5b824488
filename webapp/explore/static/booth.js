// An unattended screen forgets each visitor, on whichever page they left it.
import { forgetVisitor } from "../../shared/static/address.js";

const IDLE_MS = 90_000;
let restart = null; // Explore's, while it is on the screen
let home = "";

/** Whether the screen has been reset since anyone last touched it. */
export const booth = { isIdle: false };

function reset() {
  forgetVisitor();
  booth.isIdle = true;
  history.replaceState(history.state, "", home);
  if (restart) restart();
  else dispatchEvent(new PopStateEvent("popstate")); // Streamlit then opens the address's page
}

/** The watch outlasts `signal`, since the visitor may leave for another page. */
export function watchBooth(onReset, signal) {
  restart = onReset;
  signal.addEventListener("abort", () => {
    if (restart === onReset) restart = null;
  });
  if (home) return;
  home = location.pathname;
  let timer = setTimeout(reset, IDLE_MS);
  function wake() {
    booth.isIdle = false;
    clearTimeout(timer);
    timer = setTimeout(reset, IDLE_MS);
  }
  for (const type of ["pointerdown", "pointermove", "keydown", "input", "wheel"]) addEventListener(type, wake, true);
  // The clipboard would pass one visitor's story to the next.
  for (const type of ["copy", "cut", "paste"]) addEventListener(type, (event) => event.preventDefault(), true);
}

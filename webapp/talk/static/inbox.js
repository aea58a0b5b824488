// The stories that the audience has sent, for the lecturer's eyes only.
import { button, fill, h, problem } from "../../shared/static/dom.js";
import { pause, postJson } from "../../shared/static/http.js";

const POLL_MS = 1500;

/**
 * It keeps up to date for as long as it is on a page.
 * @param {AbortSignal} [signal]
 */
export function inbox(token, signal) {
  const [list, state, alert] = [h("ol"), h("p.small", { role: "status" }), h("div", { role: "alert" })];
  const toggles = new Map();

  function mark(id, picked) {
    toggles.get(id).ariaPressed = String(picked);
    fill(toggles.get(id), picked ? "✓ Picked" : "Pick");
  }

  async function toggle(id) {
    const picked = toggles.get(id).ariaPressed !== "true";
    fill(alert);
    await postJson("room/pick", { token, story: id, picked }).then(
      () => mark(id, picked),
      (error) => fill(alert, problem(error.message)),
    );
  }

  function add({ id, plot, endings, answer }) {
    const pick = button("Pick", ({ detail }) => detail > 1 || toggle(id));
    toggles.set(id, pick);
    const ending = (text, n) => h(`p.e${n + 1}`, h("b", n + 1), h("span", text), answer === n + 1 && h("i", "✓ right"));
    // At the end, so that nothing moves under the lecturer's finger.
    list.append(h("li", h("p", plot.join(" ")), endings.map(ending), pick));
  }

  async function refresh() {
    const { closed, picked } = await postJson("room/status", { token });
    list.hidden = closed;
    if (closed) return "This room is closed.";
    const { stories } = await postJson("room/inbox", { token, after: Math.max(0, ...toggles.keys()) });
    stories.forEach(add);
    const pickedIds = picked.map(({ id }) => id);
    for (const id of toggles.keys()) mark(id, pickedIds.includes(id));
    return toggles.size ? `${toggles.size} sent in. Each one that you pick becomes a vote.` : "No stories yet.";
  }

  const element = h("section.inbox", { "aria-label": "The audience's stories" }, state, alert, list);
  (async () => {
    do {
      const said = await refresh().catch((error) => error.message);
      if (state.textContent !== said) fill(state, said);
      await pause(POLL_MS);
    } while (element.isConnected && !signal?.aborted);
  })();
  return element;
}

// Explore's state, and the actions that change it. The server keeps none of it.
import { explored } from "../../shared/static/address.js";
import { postJson } from "../../shared/static/http.js";

const POLL_MS = 1000;
const RETRY_MS = 2000;

/** @param {AbortSignal} signal */
export function createStore(signal) {
  /** @type {ExploreState} */
  let state = { problems: {}, waiting: false, arrival: { count: 0, action: "" } };
  /** @type {Explanation | null} The last one shown. */
  let solved = null;
  let latest = 0; // the request whose answer counts
  let timer;
  const watchers = [];
  signal.addEventListener("abort", () => clearTimeout(timer));

  /** @param {Partial<ExploreState>} patch */
  function set(patch) {
    state = { ...state, ...patch };
    for (const watcher of watchers) watcher();
  }

  /**
   * Draws whenever what `pick` takes from the state has changed.
   * @template T
   * @param {(state: ExploreState) => T} pick
   * @param {(picked: T) => void} draw
   */
  function watch(pick, draw) {
    let seen = JSON.stringify(pick(state));
    watchers.push(() => {
      const [before, picked] = [seen, pick(state)];
      seen = JSON.stringify(picked);
      if (seen !== before) draw(picked);
    });
  }

  /** Posts to a route that gives a story with its verdict, so that the two change in one frame. */
  async function request(route, body, action = route) {
    if (!state.story && action !== "link") return; // the first story is still on its way
    const mine = ++latest;
    clearTimeout(timer);
    const isQuiet = action === "refresh";
    if (!isQuiet) set({ waiting: true, problems: {} });
    const before = action === "link" ? null : solved;
    const sent = { model: state.model, before: before?.code, ...body };
    const reply = await postJson(`explore/${route}`, sent).catch((error) => ({ problems: { page: error.message } }));
    if (mine !== latest || signal.aborted) return;
    const problems = isQuiet ? state.problems : (reply.problems ?? {});
    set({ ...(reply.story && receive(reply, before, action, body)), problems, waiting: false });
    if (!state.story) timer = setTimeout(() => request(route, body, action), RETRY_MS);
    else if (state.busy) timer = setTimeout(refresh, RETRY_MS);
    else if (state.status.pending) timer = setTimeout(poll, POLL_MS);
  }

  /** @param {Solution} reply */
  function receive(reply, before, action, { plot }) {
    const { story, model, explanation, edits } = reply;
    const answer = explored.code === story.code ? explored.answer : null;
    Object.assign(explored, story, { model, answer });
    if (explanation) explanation.answer ??= answer;
    solved = explanation ?? before;
    if (action === "refresh") return reply;
    const arrival = { count: state.arrival.count + 1, action, split: typeof plot === "string" };
    if (action !== "link" && story.code === state.story.code) return { ...reply, arrival };
    const change = edits.length ? { edits, margin: before.margin, checkpoint: before.checkpoint } : null;
    return { ...reply, arrival, change };
  }

  const refresh = () => request("link", { story: state.story.code }, "refresh");

  /** Follows what is loading, and asks for the verdict again when any of it has arrived. */
  async function poll() {
    const mine = latest;
    const status = await postJson("explore/status").catch(() => state.status);
    if (mine !== latest || signal.aborted) return;
    if (String(status.states) !== String(state.status.states)) return refresh();
    set({ status });
    timer = setTimeout(poll, POLL_MS);
  }

  return {
    get: () => state,
    watch,
    clearProblems: () => set({ problems: {} }),
    predict: (typed) => request("predict", typed),
    sample: (kind) => request("sample", { kind, unlike: state.story?.code }),
    example: (title) => request("example", { title }),
    twin: () => request("twin", { story: state.story.code }),
    /** With no code, the opening story. */
    openLink: (story = "", model = "") => request("link", { story, model }),
    chooseModel: (model) => request("link", { story: state.story.code, model }, "model"),
  };
}

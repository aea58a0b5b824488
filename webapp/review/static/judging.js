// An annotator's sitting. The screen moves on from an answer only once the server has stored it.
import { blindView, finishedView, linkBox, welcomeView } from "./blind.js";
import { alertOf, guidelinesOf, remember } from "./entrance.js";
import { keyButton, listen } from "./keys.js";
import { revealedView } from "./revealed.js";
import { ask, fill, h } from "./story.js";

export async function judge(screen, token, options, signal) {
  const call = (action, more) => ask(`review/${action}`, { token, ...more });
  let desk = await call("desk");
  if (signal.aborted) return;
  remember(token, desk);

  const page = options.publicUrl ? `${options.publicUrl}/review` : location.origin + location.pathname;
  const link = `${page}?as=annotator#me=${token}`;
  const [header, problem] = [h("header"), h("div.trouble")];
  const stage = h("div.stage", { tabindex: -1 });
  let busy = false;
  let view = null; // its `save()` stores what is still unsent

  function complain(message) {
    fill(problem, alertOf(message));
    if (message) problem.scrollIntoView({ block: "nearest" });
  }

  /** Makes a handler that runs alone. If it fails, the view stays as it was, under the error. */
  const act = (work) => async (value) => {
    busy = true;
    stage.ariaBusy = "true";
    complain();
    try {
      await view?.save?.();
      await work(value);
    } catch (error) {
      complain(error.message);
    }
    busy = false;
    stage.ariaBusy = "false";
  };

  function show(next, ...controls) {
    view = next;
    const { judged, left } = desk;
    fill(header,
      h("div.who", h("h1", desk.title), h("span.small", desk.name)),
      h("div.advance",
        h("span.small", { role: "status" }, `${judged.toLocaleString("en")} judged · ${left.toLocaleString("en")} left`),
        h("progress", { value: judged, max: judged + left || 1, "aria-label": "Progress" })),
      h("div.buttons", controls));
    fill(stage, view.element);
    stage.focus({ preventScroll: true });
    header.scrollIntoView({ block: "nearest" });
  }

  const aside = () => h("aside",
    h("section.card", h("h2.kicker", "Guidelines"), guidelinesOf(desk.guidelines)),
    h("details.card", h("summary", "Your personal link"), linkBox(link)));

  function showDesk() {
    const [card] = desk.queue;
    const back = keyButton("U", desk.last_revealed ? "Back" : "Undo", undo, { disabled: !desk.last });
    const main = card
      ? blindView(card, act((answer) => save(card, answer)))
      : finishedView(desk, { refresh: act(() => load("desk")), skipped: act(() => load("skipped")), reveal: act(reveal) });
    show({ element: h("div.desk", main, aside()) }, back, card && keyButton("S", "Skip", skip));
  }

  async function load(action, more) {
    desk = await call(action, more);
    showDesk();
  }

  async function save({ story }, answer) {
    desk = await call("answer", { story, answer }).catch((error) => {
      throw new Error(`Your answer is not saved yet. ${error.message}`);
    });
    if (desk.reveal !== "each") showDesk();
    else await reveal(story).catch((error) => {
      showDesk();
      complain(`Your answer is saved, but the verdict cannot be shown now. ${error.message}`);
    });
    if (desk.notice) complain(desk.notice);
  }

  async function reveal(story) {
    const shown = await call("reveal", { story });
    if (desk.last === story) desk.last_revealed = true;
    const next = act(async () => {
      if (!shown.later) return desk.queue.length ? showDesk() : load("desk");
      await reveal(shown.later).catch(async (error) => {
        await load("desk"); // there may be new stories to judge first
        throw error;
      });
    });
    const store = (check) => call("check", { story, ...check });
    show(revealedView(shown, options, { store, complain, next, stage }),
      keyButton("U", "Back", act(() => reveal(shown.earlier)), { disabled: !shown.earlier }));
  }

  const undo = act(() => (desk.last_revealed ? reveal(desk.last) : load("undo", { story: desk.last })));

  /** A skip risks nothing, so the next story, which is already here, shows at once. */
  const skip = act(async () => {
    const before = desk;
    const [{ story }, ...rest] = desk.queue;
    if (rest.length) (desk = { ...desk, queue: rest }), showDesk();
    await load("skip", { story }).catch((error) => {
      desk = before;
      showDesk();
      throw error;
    });
  });

  addEventListener("beforeunload", (event) => view?.unsaved?.() && event.preventDefault(), { signal });
  listen(screen, stage, () => busy, signal);
  fill(screen, header, problem, stage);
  if (options.joined) show({ element: welcomeView(link, showDesk) });
  else showDesk();
}

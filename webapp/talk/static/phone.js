// The audience's page. Its fragment holds c (the room's code), or pick (the lecturer's token).
import { randomHex, readAddress, storage, writeAddress } from "../../shared/static/address.js";
import { build, button, fill, focusIn, form, h, problem, small } from "../../shared/static/dom.js";
import { pause, postJson } from "../../shared/static/http.js";
import { ballot } from "./ballot.js";
import { inbox } from "./inbox.js";
import { labelled, storyFields, storyIn } from "./story-form.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 20_000; // the server answers in half of this, so the connection has died
const KEPT =
  "The room keeps your story, without your name. The lecturer reads it first, may show it to everyone, and may use it to test or train the model.";

const main = document.querySelector("main");
const header = (text) => h("header", h("b", "DEMN"), h("span", text));

/** One for each browser, so that its tabs and reloads share a vote. */
function browserSecret() {
  const kept = storage("localStorage", "demn.phone");
  if (!kept.get()) kept.set(randomHex(16));
  return kept.get();
}

function entrance(code = "", message = "") {
  const plain = { autocomplete: "off", autocapitalize: "characters", autocorrect: "off", spellcheck: "false" };
  const input = h("input.code", { value: code, required: true, placeholder: "····-····", ...plain });
  const alert = h("div", { role: "alert" }, problem(message));
  const asking = form(
    () => join(input.value),
    labelled("The code on the screen", input),
    alert,
    h("button.primary", "Join"),
  );
  fill(main, header(""), h("h1", "Join the talk"), asking, small("No name and no account. Your votes are anonymous."));
  input.focus();
}

async function join(code) {
  const secret = browserSecret();
  fill(main, header(""), small("Joining…"));
  const joined = await postJson("room/join", { code, secret }).catch((error) => entrance(code, error.message));
  if (!joined) return;
  writeAddress({ c: code });
  attend({ token: joined.token, secret }, joined.screen);
}

/** The draft outlasts a change of slide and a reload. */
function storyForm(me, onDone) {
  const draft = storage("sessionStorage", "demn.room-draft");
  const alert = h("div", { role: "alert" });
  async function send() {
    try {
      const { left } = await postJson("room/send", { ...me, ...storyIn(written) });
      draft.set({});
      onDone(`Your story is with the lecturer. You can send ${left || "no"} more.`);
    } catch (error) {
      fill(alert, problem(error.message));
    }
  }
  const written = form(
    send,
    h("h1", "Fool the model"),
    small("Write about four sentences and two endings. Make it easy for people and hard for a machine."),
    storyFields(draft.get() ?? {}, { 1: "Ending 1", 2: "Ending 2" }),
    small(KEPT),
    alert,
    h("button.primary", "Send"),
    button("Back to the talk", () => onDone("")),
  );
  return build(written, { oninput: () => draft.set(storyIn(written)) });
}

function scoreboard({ of, you, room, model }) {
  const points = Object.entries({ You: you, "The room": room, "The model": model });
  const entry = ([name, right]) => h("div", h("dt", name), h("dd", `${right} of ${of}`));
  return of > 0 && h("dl.score", points.map(entry));
}

function attend(me, screen) {
  const [slide, alert, offline] = [h("div.screen"), h("div", { role: "alert" }), h("div", { role: "alert" })];
  const writing = h("div", { hidden: true });
  let [sending, thanks, votes] = [null, "", Promise.resolve()];
  let waiting = new AbortController();

  function write(isWriting, message = "") {
    [slide.hidden, writing.hidden, thanks] = [isWriting, !isWriting, message];
    if (isWriting && !writing.firstChild) fill(writing, storyForm(me, stopWriting));
    draw();
  }

  function stopWriting(message) {
    fill(writing);
    write(false, message);
  }

  /** Taps are sent one after another, so that the last one counts. */
  function vote(answer) {
    const question = screen.question.id;
    const tap = { question, answer };
    sending = tap;
    fill(alert);
    draw();
    votes = votes.then(async () => {
      try {
        await postJson("room/vote", { ...me, ...tap });
        if (screen.question?.id === question) screen.vote = answer;
      } catch (error) {
        fill(alert, problem(`That tap was not counted. ${error.message}`));
      }
      if (sending === tap) sending = null;
      draw();
    });
  }

  function draw() {
    const { closed, heading, question, inviting } = screen;
    const focused = slide.querySelector(":focus")?.getAttribute("data-answer");
    const pending = sending && sending.question === question?.id ? sending.answer : null;
    const resting = closed ? "Thank you for taking part." : "Keep this page open. The next vote will appear here.";
    fill(
      slide,
      h("h1", closed ? "This room is closed" : heading || "You are in"),
      question && !closed ? ballot(question, screen.vote, pending, vote) : small(resting),
      alert,
      scoreboard(screen.score),
      thanks && h("p.outcome", { role: "status" }, thanks),
      !closed && button("Send in a story", () => write(true), { class: inviting && "primary" }),
    );
    if (focused) focusIn(slide, `[data-answer="${focused}"]`);
  }

  function receive(next) {
    const isOpen = next.question?.stage === 0;
    const isSame = next.question?.id === screen.question?.id;
    if (isOpen && isSame) next.vote = screen.vote; // the server's copy may be older than a tap
    if (!isSame) fill(alert);
    screen = next;
    if (next.closed || (isOpen && !isSame)) write(false);
    else draw();
  }

  async function follow() {
    while (!screen.closed) {
      const request = new AbortController();
      const timer = setTimeout(() => request.abort(), PATIENCE_MS);
      waiting = request;
      const asked = postJson("room/follow", { ...me, version: screen.version }, {}, request.signal);
      const reply = await asked.catch(() => null);
      clearTimeout(timer);
      fill(offline, !reply && !request.signal.aborted && problem("Reconnecting…"));
      if (reply?.gone) return entrance("", "This room no longer exists.");
      if (reply?.screen) receive(reply.screen);
      if (!reply && !request.signal.aborted) await pause(RETRY_MS * (0.5 + Math.random()));
    }
  }

  // A phone that wakes may hold a connection that died in its sleep.
  document.addEventListener("visibilitychange", () => document.hidden || waiting.abort());
  fill(main, header(screen.title), offline, slide, writing);
  draw();
  follow();
}

const { c: code, pick } = readAddress();
addEventListener("hashchange", () => location.reload());
if (pick) fill(main, header("For the lecturer"), h("h1", "Pick stories"), inbox(pick));
else if (code) join(code);
else entrance();

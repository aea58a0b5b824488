// The Talk page. While the talk is being given, its address holds `at`, so that a reload resumes it.
import { readAddress, writeAddress } from "../../shared/static/address.js";
import {
  button,
  buttons,
  fill,
  h,
  liveOutput,
  note,
  primary,
  problem,
  report,
  small,
} from "../../shared/static/dom.js";
import { counted } from "../../shared/static/format.js";
import { pause, postJson } from "../../shared/static/http.js";
import { editor } from "./editor.js";
import { openTalk, saveOffline, saveTalk } from "./files.js";
import { present } from "./present.js";
import { createReadings } from "./readings.js";
import { createRoom } from "./room.js";
import { roomCard } from "./room-card.js";
import { inputsOf } from "./steps.js";
import { storedTalk } from "./stored-talk.js";
import { editStory } from "./story-dialog.js";

const POLL_MS = 2000;
const KEYS =
  "In the talk: arrows or Space to step, F for full screen, N for your notes, E to edit the story, Esc to leave.";

/** @param {HTMLElement} root */
export function mount(root, props, signal) {
  const { limits } = props;
  const [output, notices] = [liveOutput(), h("div", { role: "status" }, small("Preparing the slides…"))];
  const attempt = (work) => report(output, async () => void (await work()));
  let [model, updateTalk] = [undefined, undefined];
  const stored = storedTalk(limits, draw);
  const readings = createReadings(draw);
  const room = createRoom(props.reach, draw, signal);
  const sources = () => ({ talk: stored.get(), model, readings: readings.known, room: room.get() });
  const rooms = roomCard(room, props, () => stored.get()?.title.trim() || "A talk");
  const slides = editor(root, stored, sources, { attempt, limits, onPresent: (place) => start(`${place}.0`) });

  function readAll() {
    const { talk, room } = sources();
    return readings.want([...talk.slides.flatMap((slide) => inputsOf(slide, talk)), ...(room?.picked ?? [])]);
  }

  function start(from) {
    updateTalk ??= present(root, sources, {
      from,
      onStep(step) {
        room.show(step);
        if (readAddress().at !== step.id) writeAddress({ at: step.id });
      },
      onEdit: (slide) => editStory(root, stored, slide),
      onClose() {
        updateTalk = undefined;
        writeAddress({ at: null });
        draw();
        rooms.refresh();
      },
    });
  }

  const rename = () => attempt(() => stored.change((talk) => Object.assign(talk, { title: title.value })));
  const title = h("input.talk-title", { "aria-label": "The talk's title", maxlength: limits.title, oninput: rename });
  async function onchange() {
    const [file] = chooser.files;
    if (file) await attempt(async () => stored.replace(await openTalk(file, limits.bytes)));
    chooser.value = "";
  }
  const chooser = h("input", { type: "file", accept: ".json,application/json", hidden: true, onchange });
  const download = () => attempt(() => readAll().then(() => saveOffline(sources())));
  const undo = button("Undo", () => stored.canUndo() && stored.undo());
  const ofTalk = [
    undo,
    button("Save", () => saveTalk(stored.get())),
    button("Offline HTML", download),
    primary("Present", () => start("0.0")),
  ];
  const actions = buttons(
    button("Ready talk", () => attempt(async () => stored.replace(await postJson("talk/ready")))),
    button("Open", () => chooser.click()),
    ofTalk,
  );

  function draw() {
    const talk = stored.get();
    rooms.draw();
    slides.element.hidden = !talk;
    for (const control of [title, ...ofTalk]) control.disabled = !talk;
    if (!talk) return;
    readAll();
    if (updateTalk) return updateTalk();
    if (title.value !== talk.title) title.value = talk.title;
    undo.ariaDisabled = String(!stored.canUndo());
    slides.draw();
  }

  async function arrive() {
    const added = await stored.takeCollected();
    if (added) fill(output, note(`Added ${counted(added, "story", "stories")} from Explore.`));
  }

  /** Follows the models as they load, but never changes a number in the middle of a talk. */
  async function refresh() {
    readings.expire();
    if (updateTalk) return readAll();
    const [before, isFirst] = [model, !stored.get()];
    model = await postJson("talk/model");
    if (model.name && (isFirst || (stored.isReady() && model.name !== before.name))) await stored.load();
    fill(notices, model.notes.map(note));
    if (!stored.get()) return;
    if (String(model.states) !== String(before?.states)) readings.expire({ all: true });
    if (isFirst) await arrive().catch((error) => fill(output, problem(error.message)));
    await readAll();
    if (isFirst && readAddress().at) start(readAddress().at);
  }

  root.classList.add("stack", "talk-page");
  // Outside a shadow root a field does not look like one, and Streamlit would rerun on R.
  root.addEventListener("keydown", (event) => event.stopPropagation());
  // Another tab has changed the talk, and this one must not write over that.
  addEventListener("storage", ({ key }) => key === "demn.slides" && attempt(stored.load), { signal });
  const head = h("header.toolbar", title, actions, chooser);
  fill(root, head, small(KEYS), notices, output, rooms.element, slides.element, rooms.earlier);
  draw();
  rooms.refresh();
  (async () => {
    while (!signal.aborted) {
      await refresh().catch((error) => fill(notices, problem(error.message)));
      await pause(POLL_MS);
    }
  })();
}

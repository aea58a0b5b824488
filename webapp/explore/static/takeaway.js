// Take it away: the link, the downloads, and the talk.

import { fragmentOf, storage } from "../../shared/static/address.js";
import {
  button,
  buttons,
  fill,
  focusIn,
  h,
  liveOutput,
  panel,
  primary,
  report,
  small,
} from "../../shared/static/dom.js";
import { postJson } from "../../shared/static/http.js";
import { saveFile, saveSvgButton } from "../../shared/static/save.js";
import { fieldToCopy, linkToShare } from "../../shared/static/share.js";
import { presentStories } from "../../shared/static/story-slides.js";
import { linked, probe } from "./probes.js";

const TALK_FORMAT = 1;
const MOST_STORIES = 20;
const FIGURES = { story: "Story", breakdown: "Breakdown", distillation: "Distillation", memory: "Memory" };
const LINK_NOTE =
  "It restores this story, the model and the view you last opened. The story is inside the link, and the server keeps no copy.";
const PRESENT_NOTE =
  "Eight steps from the plot to the verdict, sized for the back of the room. Use the arrow keys or a clicker; Escape leaves.";
const TALK_NOTE = `Up to ${MOST_STORIES} stories, kept in this browser. The Talk page takes them in, and adds slides of your own and a vote.`;

const saveHtml = (name, body) => async () => {
  saveFile(name, "text/html", (await postJson("explore/export", body)).html);
  return small(`Saved as ${name}. It opens with no server and no network.`);
};

/**
 * `view` is what the link opens at. A booth leaves nothing on its clipboard or its disk.
 * @param {Store} store
 */
export function shareTab(root, store, { publicUrl, booth }, view) {
  const story = store.get().explanation;
  const base = publicUrl ? `${publicUrl}/` : location.origin + location.pathname.replace(/(\/explore)?\/?$/, "/");
  const fields = { s: story.code, m: story.checkpoint };
  const sharing = [
    small(LINK_NOTE),
    linkToShare(base + fragmentOf({ ...fields, v: view }), "Link to this story", { copyable: !booth }),
  ];
  if (booth) return panel("link", "Scan it with your phone", sharing);
  const frame = `<iframe src="${base}embed${fragmentOf(fields)}" title="DEMN" width="100%" height="620"></iframe>`;
  const saved = liveOutput();
  const shown = (name) => () => root.querySelector(`[data-figure="${name}"] .figure-body`);
  const asJson = () => JSON.stringify({ ...story.json, answer: story.answer }, null, 2);
  const saveJson = () => saveFile("demn-explanation.json", "application/json", asJson());
  const savePage = () =>
    report(saved, saveHtml("demn-explanation.html", { stories: [linked(story)], effects: store.get().effects }));
  const figures = Object.entries(FIGURES).map(([name, label]) => saveSvgButton(label, name, shown(name)));
  const downloads = [
    small("The whole explanation"),
    buttons(button("JSON", saveJson), button("HTML", savePage)),
    saved,
    small("Figures as SVG. Those under Look inside have their own buttons."),
    buttons(figures),
    h("h3", "Embed"),
    small("This shows the story and its explanation inside another page."),
    buttons(fieldToCopy(frame, "HTML to embed")),
  ];
  return h("div.panels", panel("link", "Share a link", sharing), panel("download", "Download", downloads));
}

/** @param {{code?: string, checkpoint: string}} story */
const placeOf = ({ code, checkpoint }, stories) =>
  stories.findIndex((entry) => entry.code === code && entry.checkpoint === checkpoint);
const append = (entry) => (stories) =>
  placeOf(entry, stories) < 0 && stories.length < MOST_STORIES && stories.push(entry);
const remove = (entry) => (stories) => placeOf(entry, stories) >= 0 && stories.splice(placeOf(entry, stories), 1);
const moveUp = (entry) => (stories) => {
  const place = placeOf(entry, stories);
  if (place > 0) stories.splice(place - 1, 2, stories[place], stories[place - 1]);
};

/**
 * A talk is a list of links, kept in the lecturer's own browser.
 * @param {Explanation} story
 */
export function presentTab(root, story, booth) {
  const kept = storage("localStorage", "demn.talk");
  const entries = () => kept.get()?.stories ?? [];
  const [list, output] = [h("div"), liveOutput()];

  /** Changes the talk as it is stored now, which another tab may have changed since this one drew it. */
  function change(edit) {
    const stories = entries();
    edit(stories);
    kept.set({ format: TALK_FORMAT, stories });
    draw();
    focusIn(list, "button:enabled");
  }

  const presentTalk = () =>
    report(output, async () => {
      const stories = [];
      for (const entry of entries()) {
        fill(output, small(`Preparing story ${stories.length + 1} of ${entries().length}…`));
        stories.push(await probe(entry, "explain"));
      }
      presentStories(root, stories);
    });

  function draw() {
    const all = entries();
    const { code, checkpoint, model, answer } = story;
    const added = placeOf(story, all) >= 0;
    function item(entry, n) {
      const up = button("↑", () => change(moveUp(entry)), { disabled: !n, "aria-label": `Move story ${n + 1} up` });
      const drop = button("Remove", () => change(remove(entry)), { "aria-label": `Remove story ${n + 1}` });
      return h("li", h("div.entry", h("span", `${entry.title} (${entry.model})`), up, drop));
    }
    const add = () => change(append({ code, checkpoint, model, answer, title: story.plot[0] }));
    const save = () => report(output, saveHtml("demn-talk.html", { stories: entries().map(linked), talk: true }));
    const actions = buttons(
      button("Add this story", add, { disabled: added || all.length >= MOST_STORIES }),
      button("Present the talk", presentTalk, { disabled: !all.length }),
      button("Download the talk", save, { disabled: !all.length }),
    );
    fill(list, actions, all.length > 0 && h("ol.talk", all.map(item)));
  }

  draw();
  const start = primary("Start presenting", () => presentStories(root, [story]));
  const talk = !booth && panel("talk", "Collect a talk", small(TALK_NOTE), list, output);
  return h("div.panels", panel("present", "Present this story", small(PRESENT_NOTE), buttons(start)), talk);
}

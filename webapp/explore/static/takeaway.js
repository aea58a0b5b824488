// Take it away: the link, the downloads, and the talk.

import { fragmentOf, storage } from "../../shared/static/address.js";
import { button, buttons, fill, focusIn, h, liveOutput, panel, report, small } from "../../shared/static/dom.js";
import { postJson } from "../../shared/static/http.js";
import { saveFile, saveSvgButton } from "../../shared/static/save.js";
import { linkToShare } from "../../shared/static/share.js";
import { presentStories } from "./presenter.js";
import { linked, probe } from "./probes.js";

const TALK_FORMAT = 1;
const MOST_STORIES = 20;
const FIGURES = { breakdown: "Breakdown", distillation: "Distillation", memory: "Memory" };
const LINK_NOTE =
  "It restores this story, the model and the view you last opened. The story is inside the link, and the server keeps no copy.";
const PRESENT_NOTE =
  "Eight steps from the plot to the verdict, sized for the back of the room. Use the arrow keys or a clicker; Escape leaves.";
const TALK_NOTE = `Up to ${MOST_STORIES} stories, kept in this browser. The download holds the same steps and needs no network.`;

const saveHtml = (name, stories, talk) => async () => {
  saveFile(name, "text/html", (await postJson("explore/export", { stories, talk })).html);
  return small(`Saved as ${name}. It opens with no server and no network.`);
};

/**
 * `view` is what the link opens at.
 * @param {Explanation} story
 */
export function shareTab(root, story, publicUrl, view) {
  const base = publicUrl ? `${publicUrl}/` : location.origin + location.pathname;
  const link = base + fragmentOf({ s: story.code, m: story.checkpoint, v: view });
  const saved = liveOutput();
  const shown = (name) => () => root.querySelector(`[data-figure="${name}"] .figure-body`);
  const saveJson = () => saveFile("demn-explanation.json", "application/json", JSON.stringify(story.json, null, 2));
  const savePage = () => report(saved, saveHtml("demn-explanation.html", [linked(story)], false));
  const figures = Object.entries(FIGURES).map(([name, label]) => saveSvgButton(label, name, shown(name)));
  const downloads = [
    small("The whole explanation"),
    buttons(button("JSON", saveJson), button("HTML", savePage)),
    saved,
    small("Figures as SVG. Those under Look inside have their own buttons."),
    buttons(figures),
  ];
  const sharing = [small(LINK_NOTE), linkToShare(link, "Link to this story")];
  return h("div.panels", panel("link", "Share a link", sharing), panel("download", "Download", downloads));
}

/**
 * A talk is a list of links, kept in the lecturer's own browser.
 * @param {Explanation} story
 */
export function presentTab(root, story, booth) {
  const kept = storage("localStorage", "demn.talk");
  const entries = () => kept.get()?.stories ?? [];
  const [list, output] = [h("div"), liveOutput()];
  const links = () => entries().map(linked);

  function store(stories) {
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
    const { code, checkpoint, model } = story;
    const added = all.some((entry) => entry.code === code && entry.checkpoint === checkpoint);
    const item = (entry, n) =>
      h(
        "li",
        h(
          "div.entry",
          h("span", `${entry.title} (${entry.model})`),
          button("↑", () => store(all.toSpliced(n - 1, 2, entry, all[n - 1])), {
            disabled: !n,
            "aria-label": `Move story ${n + 1} up`,
          }),
          button("Remove", () => store(all.toSpliced(n, 1)), { "aria-label": `Remove story ${n + 1}` }),
        ),
      );
    const add = () => store([...all, { code, checkpoint, model, title: story.plot[0] }]);
    const save = () => report(output, saveHtml("demn-talk.html", links(), true));
    const actions = buttons(
      button("Add this story", add, { disabled: added || all.length >= MOST_STORIES }),
      button("Present the talk", presentTalk, { disabled: !all.length }),
      button("Download the talk", save, { disabled: !all.length }),
    );
    fill(list, actions, all.length > 0 && h("ol.talk", all.map(item)));
  }

  draw();
  const start = button("Start presenting", () => presentStories(root, [story]), { class: "primary" });
  const talk = !booth && panel("talk", "Collect a talk", small(TALK_NOTE), list, output);
  return h("div.panels", panel("present", "Present this story", small(PRESENT_NOTE), buttons(start)), talk);
}

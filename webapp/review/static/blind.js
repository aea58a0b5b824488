// What an annotator sees before the model: the welcome, a story to judge, and the end of the queue.
import { buttons, h, small } from "../../shared/static/dom.js";
import { linkToCopy } from "../../shared/static/share.js";
import { card, stories } from "./entrance.js";
import { keyButton, toggles } from "./keys.js";

export const linkBox = (link) => [
  small("It resumes your work on any device. Keep it to yourself: whoever has it can answer as you."),
  linkToCopy(link, "Your personal link"),
];

export const welcomeView = (link, start) =>
  h(
    "div.narrow",
    card(
      "Keep your personal link",
      linkBox(link),
      h("p", "For each story, choose an answer and then save it. Each button shows its key."),
      buttons(keyButton("Enter", "Start", start, { class: "primary" })),
    ),
  );

const line = (sentence) => h("p", sentence);
export const plotLines = (plot) => h("div.plot", plot.map(line));

/** Choosing and saving are two steps, so no single slip of a finger can judge a story. */
export function blindView({ plot, endings }, save) {
  let answer = null;
  const confirm = keyButton("Enter", "Save", () => save(answer), { class: "primary", disabled: true });
  const options = [
    ...endings.map((text, n) => [`${n + 1}`, `${n + 1}`, h("span.text", text), `ending e${n + 1}`]),
    ["both", "B", "Both"],
    ["neither", "N", "Neither"],
  ];
  const choose = (value) => {
    answer = value;
    confirm.disabled = false;
  };
  const [first, second, ...rest] = toggles(options, null, choose, { clearable: false }).buttons;
  return h(
    "section.card.blind",
    h("h2.kicker", "Which ending fits?"),
    plotLines(plot),
    h("div.answers", { role: "group", "aria-label": "Your answer" }, first, second, buttons(rest, confirm)),
  );
}

const BEFORE_VERDICTS = {
  each: "Once you have seen the model's verdict on a story, your blind answer to it stands.",
  end: "Once you have seen a verdict, all your answers stand and you get no more stories from this set.",
};

export function finishedView({ judged, skipped, unchecked, reveal }, on) {
  const done = judged
    ? `You have judged ${stories(judged)}, and every answer is saved. Thank you.`
    : "The stories are judged, skipped, or in other people's hands.";
  return h(
    "section.card.finished",
    h("h2", skipped ? "Only the stories that you skipped are left" : "No stories are left for you"),
    h("p", done),
    reveal === "end" && skipped > 0 && h("p", "The model's verdicts are shown once you have answered those too."),
    unchecked && h("p", BEFORE_VERDICTS[reveal]),
    buttons(
      unchecked && keyButton("V", "See the model's verdicts", () => on.reveal(unchecked), { class: "primary" }),
      skipped > 0 && keyButton("K", `Return to ${stories(skipped)} that you skipped`, on.skipped),
      keyButton("M", "Look for more", on.refresh),
    ),
  );
}

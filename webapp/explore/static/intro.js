// The question, the three ways to begin, and the themed examples.
import { button, fill, h } from "../../shared/static/dom.js";

const KINDS = {
  any: "Any story",
  mistake: "The model's mistakes",
  close: "Close calls",
  exposition: "The set-up decides",
  pair: "Twin stories with opposite endings",
};

/** @param {Store} store */
export function intro(store, startTour) {
  const sample = () => store.sample(kind.value);
  const kinds = Object.entries(KINDS).map(([value, label]) => h("option", { value }, label));
  const kind = h("select", { "aria-label": "Kind of story to sample", onchange: sample }, kinds);
  const actions = h(
    "div.buttons",
    button("Write your own", () => store.edit("new"), { class: "primary" }),
    button("Play", store.play),
    h("div.joined", button("Sample", sample), h("span.kinds", kind)),
  );
  const pitch = h(
    "p.pitch",
    h("span", "A neural network picks one, and shows why. "),
    "Write a story and try to fool the model. ",
    button("Tour", startTour, { class: "quiet" }),
  );
  const chips = h("div.chips", { role: "group", "aria-label": "Examples" });
  let listed = "";
  store.watch(["themes", "story", "editing", "round"], ({ themes, story, editing, round }) => {
    if (listed !== String(themes))
      fill(
        chips,
        themes.map((title) => button(title, () => store.theme(title))),
      );
    listed = String(themes);
    for (const chip of chips.children)
      chip.setAttribute("aria-pressed", String(!editing && !round && chip.textContent === story.theme));
  });
  return h("header.intro", h("div", h("h1", "Which ending fits?"), pitch), actions, chips);
}

// The question, the three ways to begin, and the themed examples.
import { button, buttons, dropdown, fill, h, primary, quiet } from "../../shared/static/dom.js";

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
  const kind = dropdown(KINDS, { "aria-label": "Kind of story to sample", onchange: sample });
  const actions = buttons(
    primary("Write your own", () => store.edit("new")),
    button("Play", store.play),
    h("div.joined", button("Sample", sample), h("span.kinds", kind)),
  );
  const pitch = h(
    "p.pitch",
    h("span", "A neural network picks one, and shows why. "),
    "Write a story and try to fool the model. ",
    quiet("Tour", startTour),
  );
  const chips = h("div.chips", { role: "group", "aria-label": "Examples" });
  const themeChip = (title) => button(title, () => store.theme(title));
  let listed = "";
  store.watch(["themes", "story", "editing", "round"], ({ themes, story, editing, round }) => {
    if (listed !== String(themes)) fill(chips, themes.map(themeChip));
    listed = String(themes);
    for (const chip of chips.children)
      chip.setAttribute("aria-pressed", String(!editing && !round && chip.textContent === story.theme));
  });
  return h("header.toolbar.intro", h("div", h("h1", "Which ending fits?"), pitch), actions, chips);
}

// The network as one picture, with this story's numbers in it.
import { button, fill, h, svg } from "../../shared/static/dom.js";
import { signed, verdictText } from "../../shared/static/format.js";
import { heaviestWord, passOf, strongestLink, wordCount } from "../../shared/static/prose.js";

/** Each part, and those that it feeds. */
export const FEEDS = {
  exposition: ["distillation"],
  distillation: ["deem", "deeav"],
  deem: ["turn1"],
  deeav: ["verdict"],
  climax: ["distillation", "matching"],
  option: ["distillation", "matching"],
  matching: ["turn1", "turn2", "turn3"],
  turn1: ["turn2"],
  turn2: ["turn3"],
  turn3: ["verdict"],
  verdict: [],
};

/** A curve between two boxes, leaving and arriving on the sides that face each other. */
function arrow(from, to, wide) {
  const centre = (box) => [box.offsetLeft + box.offsetWidth / 2, box.offsetTop + box.offsetHeight / 2];
  const [a, b] = [centre(from), centre(to)];
  const apartAcross = Math.abs(b[0] - a[0]) > (from.offsetWidth + to.offsetWidth) / 2;
  const apartDown = Math.abs(b[1] - a[1]) > (from.offsetHeight + to.offsetHeight) / 2;
  const axis = apartAcross && (wide || !apartDown) ? 0 : 1;
  const way = Math.sign(b[axis] - a[axis]);
  const size = axis ? "offsetHeight" : "offsetWidth";
  a[axis] += (way * from[size]) / 2;
  b[axis] -= (way * to[size]) / 2;
  const moved = (point, along, across = 0) => point.map((value, n) => value + (n === axis ? along : across));
  const bend = (b[axis] - a[axis]) / 2;
  if (!wide && from.dataset.part === "matching") {
    const [x, y] = [to.offsetLeft + to.offsetWidth, centre(to)[1]];
    return `M${a} V${y - 20} q0,20 -20,20 H${x} m6,-4 l-6,4 l6,4`;
  }
  return `M${a} C${moved(a, bend)} ${moved(b, -bend)} ${b} M${moved(b, -6 * way, 4)} L${b} L${moved(b, -6 * way, -4)}`;
}

/** @param {Explanation} story */
export function architecture(story, ending, selected, onSelect) {
  const { exposition, climax, option, trace, tone } = passOf(story, ending);
  const turn = (n) => [`Turn ${n + 1}`, tone, story.views[n], verdictText(story.turnMargins[n])];
  const parts = {
    exposition: ["Exposition", "exposition", wordCount(exposition), `adds ${signed(story.breakdown.exposition)}`],
    climax: ["Climax", "climax", wordCount(climax), `adds ${signed(story.breakdown.climax)}`],
    option: [`Ending ${ending + 1}`, tone, wordCount(option), `endings alone ${signed(story.breakdown.option)}`],
    distillation: ["Distillation", "exposition", "weighs each word", heaviestWord(exposition, trace.distillation)],
    matching: ["Matching", "climax", "ending with climax", strongestLink(trace.climax, option, climax)],
    deem: ["DEEM", "exposition", "the first memory", strongestLink(trace.exposition, option, exposition)],
    deeav: ["DEEAV", "exposition", "the exposition as one vector"],
    turn1: turn(0),
    turn2: turn(1),
    turn3: turn(2),
    verdict: ["Verdict", story.margin < 0 ? "e2" : "e1", `margin ${signed(story.margin)}`, verdictText(story.margin)],
  };
  const nodes = {};
  for (const [part, [title, colour, role, value]] of Object.entries(parts)) {
    nodes[part] = button([h("b", title), h("span.small", role), value && h("span", value)], () => onSelect(part), {
      class: `node ${colour}`,
      style: `grid-area:${part}`,
      "data-part": part,
      "aria-pressed": String(part === selected),
    });
  }
  const wires = svg("svg", { class: "wires", "aria-hidden": "true" });
  const picture = h(
    "div.architecture",
    { role: "group", "aria-label": "Parts of the network" },
    wires,
    Object.values(nodes),
  );
  function wiresFrom([from, fed]) {
    const wide = nodes.exposition.offsetLeft === nodes.climax.offsetLeft;
    const colour = from === "matching" ? tone : parts[from][1];
    return fed.map((to) => svg("path", { d: arrow(nodes[from], nodes[to], wide), class: colour }));
  }
  new ResizeObserver(() => fill(wires, Object.entries(FEEDS).map(wiresFrom))).observe(picture);
  return picture;
}

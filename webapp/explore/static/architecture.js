// The network as one picture, with this story's numbers in it.
import { button, h, svg } from "../../shared/static/dom.js";
import { counted, largest, percent, quote, signed, verdictText } from "../../shared/static/format.js";
import { countRead, partsOf, strongestLink } from "../../shared/static/prose.js";

const count = (words) => counted(countRead(words), "word");

const ARROWS = [
  ["exposition", "distillation", "exposition"],
  ["distillation", "deem", "exposition"],
  ["distillation", "deeav", "exposition"],
  ["deem", "turn1", "exposition"],
  ["deeav", "verdict", "exposition"],
  ["climax", "distillation", "climax"],
  ["climax", "matching", "climax"],
  ["option", "distillation", "ending"],
  ["option", "matching", "ending"],
  ["matching", "turn1", "ending"],
  ["matching", "turn2", "ending"],
  ["matching", "turn3", "ending"],
  ["turn1", "turn2", "ending"],
  ["turn2", "turn3", "ending"],
  ["turn3", "verdict", "ending"],
];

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
  const { exposition, climax, options } = partsOf(story);
  const [trace, option, tone] = [story.endings[ending], options[ending], `e${ending + 1}`];
  const top = largest(trace.distillation);
  const turn = (n) => [`Turn ${n + 1}`, tone, story.views[n], verdictText(story.turnMargins[n])];
  const parts = {
    exposition: ["Exposition", "exposition", count(exposition), `adds ${signed(story.breakdown.exposition)}`],
    climax: ["Climax", "climax", count(climax), `adds ${signed(story.breakdown.climax)}`],
    option: [`Ending ${ending + 1}`, tone, count(option), `endings alone ${signed(story.breakdown.option)}`],
    distillation: [
      "Distillation",
      "exposition",
      "weighs each word",
      `${quote(exposition[top])} ${percent(trace.distillation[top])}`,
    ],
    matching: ["Matching", "climax", "ending with climax", strongestLink(trace.climax, option, climax)],
    deem: ["DEEM", "exposition", "the first memory", strongestLink(trace.exposition, option, exposition)],
    deeav: ["DEEAV", "exposition", "the exposition as one vector"],
    turn1: turn(0),
    turn2: turn(1),
    turn3: turn(2),
    verdict: ["Verdict", story.margin < 0 ? "e2" : "e1", `margin ${signed(story.margin)}`, verdictText(story.margin)],
  };
  const nodes = Object.fromEntries(
    Object.entries(parts).map(([part, [title, colour, role, value]]) => [
      part,
      button([h("b", title), h("span.small", role), value && h("span", value)], () => onSelect(part), {
        class: `node ${colour}`,
        style: `grid-area:${part}`,
        "data-part": part,
        "aria-pressed": String(part === selected),
      }),
    ]),
  );
  const wires = svg("svg", { class: "wires", "aria-hidden": "true" });
  const picture = h(
    "div.architecture",
    { role: "group", "aria-label": "Parts of the network" },
    wires,
    Object.values(nodes),
  );
  new ResizeObserver(() => {
    const wide = nodes.exposition.offsetLeft === nodes.climax.offsetLeft;
    wires.replaceChildren(
      ...ARROWS.map(([from, to, colour]) =>
        svg("path", { d: arrow(nodes[from], nodes[to], wide), class: colour === "ending" ? tone : colour }),
      ),
    );
  }).observe(picture);
  return picture;
}

// Figures that are drawn in the browser, so that they follow the pointer and work in a download.
import { build, h, svg } from "./dom.js";
import { percent } from "./format.js";

const REACH = 4; // log-odds either side of zero; wider only when a story needs it

/**
 * Arrows from `start` to `end` in the colour of the ending that they favour, with ending 1 to the left.
 * @param {{label: string, term?: string, start?: number, end: number, tenths?: number, total?: boolean}[]} rows
 */
export function marginBars(rows) {
  const furthest = Math.max(...rows.flatMap(({ start = 0, end }) => [start, end].map(Math.abs)));
  const reach = Math.max(REACH, Math.ceil(furthest));
  const at = (margin) => 50 - (50 * margin) / reach;
  /** @param {(typeof rows)[number]} row */
  const bar = ({ label, term, start = 0, end, tenths = Math.round(10 * (end - start)), total }, n) => {
    const ending = end > start ? 1 : 2;
    const style = `left:${at(Math.max(start, end))}%;width:${Math.abs(at(start) - at(end))}%`;
    const goesOn = rows[n + 1]?.start !== undefined || rows[n + 1]?.total;
    const amount = [
      h("b", (Math.abs(tenths) / 10).toFixed(1)),
      tenths !== 0 && h("span.term", ` for ending ${ending}`),
    ];
    return h(
      total ? "div.pull.total" : "div.pull",
      h("span.name", label, term && h("span.term", ` ${term}`)),
      h(
        "span.track",
        h("i.zero"),
        goesOn && h("i.link", { style: `left:${at(end)}%` }),
        h(`i.fill.e${ending}`, { style }),
      ),
      h("span.amount", { "data-value": end - start }, amount),
    );
  };
  return h("div.bars", h("span.axis", h("b.e1", "← ending 1"), h("b.e2", "ending 2 →")), rows.map(bar));
}

/** Each value in whole tenths, rounded so that they add up to the total as it is printed. */
function apportion(values, total) {
  const tenths = values.map((value) => Math.floor(10 * value));
  const short = Math.round(10 * total) - tenths.reduce((sum, each) => sum + each);
  const remainder = (n) => 10 * values[n] - tenths[n];
  const nearest = [...values.keys()].sort((a, b) => remainder(b) - remainder(a)).slice(0, Math.max(0, short));
  return tenths.map((each, n) => each + Number(nearest.includes(n)));
}

/** Each step starts where the last one ended, and the verdict closes the list. */
export function waterfall(steps, margin) {
  const tenths = apportion(
    steps.map(({ value }) => value),
    margin,
  );
  let end = 0;
  const rows = steps.map(({ value, ...rest }, n) => {
    end += value;
    return { ...rest, start: end - value, end, tenths: tenths[n] };
  });
  return marginBars([...rows, { label: "The verdict", end: margin, total: true }]);
}

export const breakdownBars = ({ breakdown, margin }) =>
  waterfall(
    [
      { label: "The endings alone", term: "(option)", value: breakdown.option },
      { label: "The last sentence", term: "(climax)", value: breakdown.climax },
      { label: "The set-up", term: "(exposition)", value: breakdown.exposition },
    ],
    margin,
  );

const ROW = 20;
const clip = (text) => ([...text].length > 12 ? `${[...text].slice(0, 11).join("")}…` : text);

/** A colour of demn/view/theme.py, as red, green and blue. */
const rgb = (tone) =>
  getComputedStyle(document.body)
    .getPropertyValue(`--${tone}`)
    .match(/\w\w/g)
    .map((pair) => parseInt(pair, 16));

function raster(values, colourOf) {
  const canvas = h("canvas", { width: values[0].length, height: values.length });
  const pixels = new ImageData(canvas.width, canvas.height);
  values.flat().forEach((value, n) => {
    const [colour, strength] = colourOf(value);
    pixels.data.set([...colour, 255 * strength], 4 * n);
  });
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas.toDataURL();
}

/**
 * A heat map with a word a row, and a word or (without `columns`) a dimension a column.
 * Cells are keyed by position, so a repeated word keeps its own.
 */
export function heatMap({ label, values, rows, columns = null, tone, describe }) {
  const [positive, negative] = [rgb(tone), rgb("option")];
  // Attention is drawn by its square root, so that small shares still show.
  const colourOf = (value) => [value < 0 ? negative : positive, columns ? Math.sqrt(value) : Math.abs(value)];
  const count = values[0].length;
  const cell = columns ? (count > 16 ? ROW : 36) : 4;
  const [left, top] = [96, columns ? 72 : 24];
  const frame = { x: left, y: top, width: cell * count, height: ROW * rows.length };
  const cursor = svg("rect", { class: "cursor", height: ROW, width: cell, visibility: "hidden" });
  const readout = h("p.readout.live", { role: "status" }, "Point at a cell, or use the arrow keys.");
  let at = [0, -1];

  function point(row, column) {
    if (values[row]?.[column] === undefined) return;
    at = [row, column];
    build(cursor, { x: left + column * cell, y: top + row * ROW, visibility: "visible" });
    readout.textContent = describe(row, column, values[row][column]);
  }

  function follow({ currentTarget, clientX, clientY }) {
    const box = currentTarget.getBoundingClientRect();
    point(Math.floor((clientY - box.y - top) / ROW), Math.floor((clientX - box.x - left) / cell));
  }

  function step(event) {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    point(at[0] + move[0], Math.max(0, at[1] + move[1]));
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const picture = svg(
    "svg",
    { width: left + frame.width + 40, height: top + frame.height + 2, onpointermove: follow, onpointerdown: follow },
    svg("image", {
      ...frame,
      href: raster(values, colourOf),
      preserveAspectRatio: "none",
      style: "image-rendering:pixelated",
    }),
    svg("rect", { ...frame, class: "frame" }),
    rows.map((word, row) =>
      svg(
        "g",
        { class: "row", "data-n": word.n },
        svg("rect", { x: 1, y: top + row * ROW, width: left + frame.width, height: ROW }),
        svg("text", { x: left - 6, y: top + row * ROW + 14, "text-anchor": "end" }, clip(word.text)),
      ),
    ),
    columns?.map((word, column) => {
      const transform = `translate(${left + (column + 0.5) * cell + 2},${top - 5}) rotate(-55)`;
      return svg("text", { transform, class: "head" }, clip(word.text));
    }) ?? svg("text", { x: left, y: 16 }, `dimensions 1 to ${count}`),
    cursor,
  );
  const steps = columns ? [0, 0.05, 0.25, 0.5, 1] : [-1, -0.5, 0, 0.5, 1];
  const swatch = (value) =>
    h("span.key", h("i", { style: `background:rgba(${colourOf(value)})` }), columns ? percent(value) : value);
  return [
    h("div.scroll", { tabindex: 0, role: "img", "aria-label": label, onkeydown: step }, picture),
    h("p.legend", steps.map(swatch)),
    readout,
  ];
}

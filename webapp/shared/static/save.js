// Downloads, and any figure on the page as an SVG file.
import { build, button, h, svg } from "./dom.js";

export function saveFile(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const SVG_STYLES = ["fill", "stroke", "stroke-width", "font-family", "font-size", "font-weight"];
const PADDING = 16;

/** Drawing programs know rgb() but not the color() that browsers compute mixtures to. */
function plainColour(colour) {
  const parts = colour.match(/^color\(srgb (\S+) (\S+) ([^\s)]+)(?: \/ ([^\s)]+))?\)$/);
  if (!parts) return colour;
  return `rgba(${parts.slice(1, 4).map((part) => Math.round(255 * part))},${parts[4] ?? 1})`;
}

/** Redraws an element as it is laid out: its boxes, its words and the drawings inside it. */
function toSvg(element, background) {
  const origin = element.getBoundingClientRect();
  const place = (box) => ({ x: box.x - origin.x + PADDING, y: box.y - origin.y + PADDING });
  const shapes = [];
  let [width, height] = [origin.width, origin.height];

  function drawText(node) {
    const style = getComputedStyle(node.parentElement);
    const range = new Range();
    for (const word of node.data.matchAll(/\S+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const box = range.getBoundingClientRect();
      const { x, y } = place(box);
      const font = `font:${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
      const fit = { textLength: box.width, lengthAdjust: "spacingAndGlyphs" };
      const ink = { fill: plainColour(style.color), style: font };
      shapes.push(svg("text", { x, y: y + 0.76 * box.height, ...fit, ...ink }, word[0]));
    }
  }

  function drawDrawing(drawing, box) {
    const copy = drawing.cloneNode(true);
    const copies = copy.querySelectorAll("*");
    drawing.querySelectorAll("*").forEach((part, n) => {
      const style = getComputedStyle(part);
      for (const name of SVG_STYLES) {
        copies[n].style.setProperty(name, plainColour(style.getPropertyValue(name)));
      }
    });
    const frame = { ...place(box), width: box.width, height: box.height, overflow: "visible" };
    build(copy, frame).removeAttribute("style");
    [width, height] = [Math.max(width, frame.x + box.width), Math.max(height, frame.y + box.height)];
    shapes.push(copy);
  }

  function draw(node) {
    if (node instanceof Text) return drawText(node);
    if (!(node instanceof Element) || getComputedStyle(node).display === "none" || node.matches(".live")) return;
    const box = node.getBoundingClientRect();
    if (node instanceof SVGSVGElement) return drawDrawing(node, box);
    const style = getComputedStyle(node);
    const stroke = parseFloat(style.borderBottomWidth) ? plainColour(style.borderBottomColor) : "none";
    if (style.backgroundColor !== "rgba(0, 0, 0, 0)" || stroke !== "none") {
      const size = { width: box.width, height: box.height, rx: parseFloat(style.borderRadius) };
      shapes.push(svg("rect", { ...place(box), ...size, fill: plainColour(style.backgroundColor), stroke }));
    }
    node.childNodes.forEach(draw);
  }

  for (const pane of element.querySelectorAll(".scroll")) pane.scrollTo(0, 0);
  draw(element);
  const size = { width: Math.ceil(width) + 2 * PADDING, height: Math.ceil(height) + 2 * PADDING };
  const picture = svg("svg", size, svg("rect", { ...size, fill: background }), shapes);
  // XML cannot hold control characters, though a story can.
  return new XMLSerializer().serializeToString(picture).replace(/[^\t\n\r -\ufffd]/g, "");
}

export function saveSvgButton(label, name, find) {
  const save = ({ currentTarget }) => {
    const background = getComputedStyle(currentTarget).getPropertyValue("--paper");
    saveFile(`demn-${name}.svg`, "image/svg+xml", toSvg(find(), background));
  };
  return button(label, save, { "aria-label": `${label}: download the ${name} figure` });
}

/** A figure with its own download button. */
export function figure(name, ...children) {
  const body = h("div.figure-body", children);
  const save = saveSvgButton("SVG", name, () => body);
  return h("div.figure", { "data-figure": name }, body, h("div.figure-tools", save));
}

// Building elements. Strings become text nodes, never markup.

const latestReport = new WeakMap();

/** Gives an element attributes, listeners such as `onclick`, and children. */
export function build(element, properties, children = []) {
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/**
 * h("p.note.small", {role: "status"}, "text", …); the properties may be left out.
 * @template {string} S
 * @param {S} selector
 * @returns {ElementOf<S>}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  return build(element, properties, rest);
}

export const svg = (tag, properties, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

/** @param {Element} element */
export const fill = (element, ...children) => element.replaceChildren(...present(children));

export const button = (label, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, label);
export const primary = (label, onclick) => button(label, onclick, { class: "primary" });
export const quiet = (label, onclick) => button(label, onclick, { class: "quiet" });

const option = ([value, label]) => h("option", { value }, label);
export const dropdown = (options, properties) => h("select", properties, Object.entries(options).map(option));

/** A form that calls `submit`, and never leaves the page. */
export function form(submit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    submit();
  }
  return h("form", { onsubmit }, children);
}

/** A row of buttons of which one is pressed. `options` maps values to labels. */
export function choice(label, options, chosen, onChoose) {
  const group = h("div.choice", { role: "group", "aria-label": label });
  for (const [value, text] of Object.entries(options)) {
    const press = ({ currentTarget }) => {
      for (const other of group.children) other.ariaPressed = String(other === currentTarget);
      onChoose(value);
    };
    group.append(button(text, press, { "aria-pressed": String(value === String(chosen)) }));
  }
  return group;
}

/** A textarea that grows with its text, because an unseen copy in its wrapper sets the height. */
export function growingField(kind, value, properties) {
  const input = h("textarea", { class: kind, rows: 1, ...properties });
  const wrapper = h("span", { class: `grow ${kind}` }, input);
  function write(text) {
    if (input.value !== text) input.value = text;
    wrapper.dataset.copy = text;
  }
  input.addEventListener("input", () => write(input.value));
  write(value);
  return { input, wrapper, write };
}

/** Gives the keyboard's focus to the first match, without scrolling. */
export const focusIn = (parent, selector) => parent.querySelector(selector)?.focus({ preventScroll: true });

/** Makes `items` one tab stop, inside which the arrow keys move. */
export function rove(items) {
  items.forEach((item, place) => {
    item.tabIndex = place ? -1 : 0;
    item.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      const next = items[place + step];
      if (!next) return;
      event.preventDefault();
      [item.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    });
  });
}

/** Each kind of paragraph is left out when it has nothing to say. */
const paragraph = (kind) => (content) => content && h(`p.${kind}`, content);
export const small = paragraph("small");
export const says = paragraph("says");
export const note = paragraph("note");
export const warning = paragraph("warning");
export const problem = paragraph("problem");

const item = (content) => h("li", content);
export const bullets = (kind, items) => h(`ul.${kind}`, items.map(item));
export const buttons = (...children) => h("div.buttons", children);
export const panel = (name, title, ...children) =>
  h("section.card.stack", { "data-panel": name }, h("h3", title), children);
export const liveOutput = (...children) => h("div.output", { "aria-live": "polite" }, children);

/**
 * Shows in `output` what `work` gives, or its error. A slower, earlier call never overwrites it.
 * @param {HTMLElement} output
 * @param {(isLatest: () => boolean) => Promise<unknown>} work
 */
export async function report(output, work) {
  const isLatest = () => latestReport.get(output) === isLatest;
  latestReport.set(output, isLatest);
  output.ariaBusy = "true";
  const result = await work(isLatest).catch((error) => problem(error.message));
  if (!isLatest()) return;
  output.ariaBusy = "false";
  fill(output, result);
}

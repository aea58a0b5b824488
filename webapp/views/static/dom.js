// Building elements, and writing numbers. Strings become text nodes, never markup.

function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("p.note.small", {role: "status"}, "text", …); the properties may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  return build(element, properties, rest);
}

export const svg = (tag, properties, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

export const fill = (element, ...children) => element.replaceChildren(...present(children));

export const button = (label, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, label);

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

export const choiceOf = (margin) => (margin > 0 ? 1 : margin < 0 ? 2 : null);
export const firstProbability = (margin) => 1 / (1 + Math.exp(-margin));
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const quote = (word) => `“${word.text}”`;
export const largest = (values) => values.indexOf(Math.max(...values));

/** No model is ever certain, so this never says 0% or 100%. */
export const chance = (p) => (p >= 0.995 ? ">99%" : p <= 0.005 ? "<1%" : percent(p));

export const verdictText = (margin) =>
  margin ? `Ending ${choiceOf(margin)}, ${chance(firstProbability(Math.abs(margin)))}` : "A tie";

export const verdictChip = (margin) => h(`span.chip.e${choiceOf(margin) ?? 0}`, verdictText(margin));

// Lets the server's queue take turns among the pages behind one address. It lasts for this page only.
const VISITOR = Math.random().toString(36).slice(2);

/** Asks our own server. Rejects with a message that is fit to show. */
export async function ask(route, body) {
  const request = { method: "POST", headers: { "Demn-Visitor": VISITOR }, body: JSON.stringify(body) };
  const [response, answer] = await fetch(new URL(`ui/${route}`, document.baseURI), request)
    .then(async (reply) => [reply, await reply.json()])
    .catch(() => Promise.reject(new Error("The server cannot be reached. Try again.")));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const linked = (story) => ({ story: story.code, checkpoint: story.checkpoint });
export const probe = (story, question, more = {}) =>
  ask("probe", { ...linked(story), question, ...more });

/** Shows in `output` what `work` gives, or its error. A slower, earlier call never overwrites it. */
export async function report(output, work) {
  const turn = (output.turn = {});
  output.ariaBusy = "true";
  const result = await work().catch((error) => h("p.problem", error.message));
  if (output.turn !== turn) return;
  output.ariaBusy = "false";
  fill(output, result);
}

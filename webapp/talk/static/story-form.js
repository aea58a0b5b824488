// The fields in which a story is written, on a phone or by the lecturer.
import { h } from "../../shared/static/dom.js";

export const labelled = (label, control) => h("label.field", h("span", label), control);

/**
 * @param {{plot?: string, endings?: string[], answer?: number}} draft
 * @param {Record<string, string>} answers the choices of right ending, by value
 */
export function storyFields({ plot = "", endings = ["", ""], answer }, answers) {
  const area = (name, rows, text) => h("textarea", { name, rows, required: true }, text);
  const radio = (value) =>
    h("input", { type: "radio", name: "answer", value, required: true, checked: value === String(answer) });
  const choices = Object.entries(answers).map(([value, label]) => h("label", radio(value), label));
  return [
    labelled("Plot", area("plot", 5, plot)),
    endings.map((text, n) => labelled(`Ending ${n + 1}`, area("ending", 2, text))),
    h("fieldset.right-ending", h("legend", "The right ending"), choices),
  ];
}

/** @param {HTMLFormElement} form */
export function storyIn(form) {
  const typed = new FormData(form);
  return { plot: typed.get("plot"), endings: typed.getAll("ending"), answer: Number(typed.get("answer")) || undefined };
}

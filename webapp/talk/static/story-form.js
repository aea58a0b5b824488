// The fields in which a story is written, on a phone or by the lecturer.
import { h } from "../../shared/static/dom.js";

export const labelled = (label, control) => h("label.field", h("span", label), control);

/**
 * @param {{plot?: string, endings?: string[], answer?: number}} draft
 * @param {Record<string, string>} answers the choices of right ending, by value
 */
export function storyFields({ plot = "", endings = ["", ""], answer }, answers) {
  const area = (rows, text) => h("textarea", { rows, required: true }, text);
  const [plotBox, ...endingBoxes] = [area(5, plot), ...endings.map((text) => area(2, text))];
  const radios = Object.keys(answers).map((value) =>
    h("input", { type: "radio", name: "answer", value, required: true, checked: value === String(answer) }),
  );
  const choices = radios.map((radio) => h("label", radio, answers[radio.value]));
  return {
    elements: [
      labelled("Plot", plotBox),
      endingBoxes.map((box, n) => labelled(`Ending ${n + 1}`, box)),
      h("fieldset.right", h("legend", "The right ending"), choices),
    ],
    read: () => ({
      plot: plotBox.value,
      endings: endingBoxes.map((box) => box.value),
      answer: Number(radios.find((radio) => radio.checked)?.value) || undefined,
    }),
  };
}

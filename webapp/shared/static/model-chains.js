// The memory chains: each chain's gate over the plot, with and without semantic supervision.

import { h, small } from "./dom.js";
import { choiceOf, listed, verdictChip } from "./format.js";
import { figure2, scale, unknownNote, until } from "./model-parts.js";
import { flow, wordSpan } from "./prose.js";

const CHAINS = { event: "verbs", sentiment: "opinion words and negations", topic: "nouns and verbs", free: null };
const VARIANTS = { unsupervised: "Without supervision", supervised: "With supervision" };
const NAMES = Object.keys(CHAINS);
const plotOf = ({ sentences }) => sentences.slice(0, -2);

function widest(answer, variant, chain) {
  const gates = answer[variant].gates[chain];
  const read = plotOf(answer)
    .flat()
    .filter(({ n }) => gates[n] > 0);
  const open = read.filter(({ n }) => gates[n] >= 0.5).sort((a, b) => gates[b.n] - gates[a.n]);
  if (!open.length) return "stays under halfway on every word";
  if (open.length > 0.8 * read.length) return "is open on nearly every word";
  return `opens widest on ${listed([...new Set(open.map(({ text }) => `“${text}”`))].slice(0, 3))}`;
}

function says(answer, step) {
  const chain = NAMES[step];
  if (chain) {
    const taught = CHAINS[chain]
      ? `Taught to open on ${CHAINS[chain]}`
      : "Taught nothing, beside three chains that were";
    return `${taught}, the ${chain} gate ${widest(answer, "supervised", chain)}. Without supervision it ${widest(answer, "unsupervised", chain)}.`;
  }
  const picked = choiceOf(answer.supervised.margin);
  const beside = !answer.demn ? "" : choiceOf(answer.demn.margin) === picked ? ", as DEMN does" : ", unlike DEMN";
  const right = answer.rightEnding ? ` Ending ${answer.rightEnding} is the right one.` : "";
  return `Each ending reads the four chains and gets a score. The supervised chains pick ${picked ? `ending ${picked}` : "neither"}${beside}.${right}`;
}

function shadedPlot(answer, variant, chain) {
  const gates = answer[variant].gates[chain];
  const climax = plotOf(answer).at(-1);
  const shaded = (word) =>
    wordSpan(word, gates[word.n], { "data-value": gates[word.n], title: gates[word.n] > 0 && figure2(gates[word.n]) });
  return h(
    "div.gated",
    h("span.small.variant", VARIANTS[variant]),
    h(
      "p.prose",
      { "data-chain": chain, "data-variant": variant },
      h("span.exposition", flow(plotOf(answer).slice(0, -1), shaded)),
      " ",
      h("span.climax", flow([climax], shaded)),
    ),
  );
}

/** The right ending is known for our own and the corpus's stories, or else is the one meant on Explore. */
function verdicts({ options, supervised, unsupervised, demn, trainedOn, rightEnding }, example) {
  const right = rightEnding ?? example?.truth;
  const mark = (margin) => (choiceOf(margin) === right ? h("span.badge", "✓ right") : h("span.badge.wrong", "✗ wrong"));
  const verdict = (name, { margin }) =>
    h(
      "div.judge",
      { "data-margin": margin },
      h("span.small", name),
      h("span", verdictChip(margin), right && [" ", mark(margin)]),
    );
  const ending = (text, n) =>
    h(
      "p.ending-label",
      h(`b.tag.e${n + 1}`, `Ending ${n + 1}`),
      " ",
      text,
      n + 1 === right && [" ", h("span.badge", "the right ending")],
    );
  return h(
    "div.verdicts",
    h("div", options.map(ending)),
    h(
      "div.judges",
      verdict("Chains without supervision", unsupervised),
      verdict("Chains with supervision", supervised),
      demn ? verdict(`DEMN (${demn.model})`, demn) : small("DEMN could not be loaded."),
      trainedOn && h("span.badge", "the chains were trained on this story"),
    ),
  );
}

export default {
  title: "Memory chains",
  idea: "The task is DEMN's: to pick the ending that fits a plot. Four chains of memory read it word by word, and three of them are taught what to let in: events, sentiment and topic.",
  fields: [
    { label: "Plot", long: true },
    { label: "Ending 1", tone: "e1" },
    { label: "Ending 2", tone: "e2" },
  ],
  steps: () => NAMES.length + 1,
  says,
  notes: ({ sentences }) => [
    unknownNote(sentences.flat(), "read as blanks"),
    "Beyond its paper's training, it also learned from ROCStories plots with model-written endings. Verbs stand in for the paper's events.",
  ],

  draw(answer, step, { example, presenting }) {
    const chainRow = (chain, place) =>
      until(
        place <= step,
        h(
          "div.chain",
          { "data-now": place === step },
          h("b.tag", chain),
          Object.keys(VARIANTS).map((variant) => shadedPlot(answer, variant, chain)),
        ),
      );
    const key = scale("exposition", "Gate (pink in the climax)");
    if (presenting) return step < NAMES.length ? [chainRow(NAMES[step], step), key] : verdicts(answer, example);
    return [
      h(
        "div.chains",
        h(
          "div.chain.heads",
          { "aria-hidden": "true" },
          h("span"),
          Object.values(VARIANTS).map((name) => h("b", name)),
        ),
        NAMES.map(chainRow),
      ),
      until(step === NAMES.length, verdicts(answer, example)),
      key,
    ];
  },
};

// The memory chains: each chain's gate over the plot, with and without semantic supervision.

import { h, small } from "./dom.js";
import { choiceOf, listed, marked, quote, verdictChip } from "./format.js";
import { until } from "./frame.js";
import { scale, unknownNote } from "./model-parts.js";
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
  return `opens widest on ${listed([...new Set(open.map(quote))].slice(0, 3))}`;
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
  const [plot, gates] = [plotOf(answer), answer[variant].gates[chain]];
  function shaded(word) {
    const gate = gates[word.n];
    return wordSpan(word, gate, { "data-value": gate, title: gate > 0 && gate.toFixed(2) });
  }
  const text = [
    h("span.exposition", flow(plot.slice(0, -1), shaded)),
    " ",
    h("span.climax", flow(plot.slice(-1), shaded)),
  ];
  const prose = h("p.prose", { "data-chain": chain, "data-variant": variant }, text);
  return h("div.gated", h("span.small.variant", VARIANTS[variant]), prose);
}

/** The right ending is known for our own and the corpus's stories, or else is the one meant on Explore. */
function verdicts({ options, supervised, unsupervised, demn, trainedOn, rightEnding }, example) {
  const right = rightEnding ?? example?.truth;
  function verdict(name, { margin }) {
    const mark = right && [" ", marked(choiceOf(margin) === right, "right", "wrong")];
    return h("div.judge", { "data-margin": margin }, h("span.small", name), h("span", verdictChip(margin), mark));
  }
  function ending(text, n) {
    const mark = n + 1 === right && [" ", h("span.badge", "the right ending")];
    return h("p.ending-label", h(`b.tag.e${n + 1}`, `Ending ${n + 1}`), " ", text, mark);
  }
  return h(
    "div.toolbar.verdicts",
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
    const variants = Object.keys(VARIANTS);
    function chainRow(chain, place) {
      const plots = variants.map((variant) => shadedPlot(answer, variant, chain));
      return until(place <= step, h("div.chain", { "data-now": place === step }, h("b.tag", chain), plots));
    }
    const key = scale("Gate (pink in the climax)");
    if (presenting) return step < NAMES.length ? [chainRow(NAMES[step], step), key] : verdicts(answer, example);
    const names = variants.map((variant) => h("b", VARIANTS[variant]));
    const heads = h("div.chain.heads", { "aria-hidden": "true" }, h("span"), names);
    return [heads, NAMES.map(chainRow), until(step === NAMES.length, verdicts(answer, example)), key];
  },
};

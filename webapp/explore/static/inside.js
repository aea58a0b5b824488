// Look inside: the architecture, and each part's own view with its equations.

import { breakdownBars, heatMap, marginBars, waterfall } from "../../shared/static/charts.js";
import { choice, fill, focusIn, h, liveOutput, report, says, small } from "../../shared/static/dom.js";
import { firstProbability, largest, percent, quote, signed } from "../../shared/static/format.js";
import { flow, passOf, shadedExposition, turnName, weightLegend, wordSpan } from "../../shared/static/prose.js";
import { figure } from "../../shared/static/save.js";
import { architecture, FEEDS } from "./architecture.js";
import { probe } from "./probes.js";

const equation = (text, number) => h("p", h("span", text), number && h("span.small", `(${number})`));
const section = (title, text, equations, ...figures) => [
  h("h3", title),
  says(text),
  h("div.equations", equations),
  figures,
];

const plainWord = (word) => wordSpan(word);
const factor = (scale = 1) => (scale === 1 ? "" : `${scale} `);

function attentionMap(name, values, rows, columns, tone) {
  const describe = (row, column, value) =>
    `${quote(rows[row])} gives ${percent(value, 1)} of its attention to ${quote(columns[column])}.`;
  return figure(name, heatMap({ label: `The ${name} matrix`, values, rows, columns, tone, describe }));
}

/** @param {Explanation} story */
function memoryCells(story, ending, turn, words) {
  const bytes = Int8Array.from(atob(story.endings[ending].cells), (letter) => letter.charCodeAt(0));
  const width = bytes.length / words.length / story.views.length;
  return words.map((_, place) => {
    const start = (turn * words.length + place) * width;
    return Array.from(bytes.subarray(start, start + width), (byte) => byte / 127);
  });
}

/** @param {Explanation} story */
function sentenceShares(story) {
  const output = liveOutput(small("Scoring the story with sentences left out…"));
  report(output, async () => {
    const { option, sentences, exact } = await (story.shares ?? probe(story, "sentences"));
    const steps = sentences.map((value, n) => ({ label: story.plot[n], value }));
    const bars = exact
      ? waterfall([{ label: "The endings alone", value: option }, ...steps], story.margin)
      : marginBars(steps.map((step) => ({ ...step, end: step.value })));
    return [
      says(`Sentence ${largest(sentences.map(Math.abs)) + 1} moves the verdict most.`),
      figure("sentences", bars),
      small(
        exact
          ? "Exact Shapley values: what each sentence adds, averaged over every order of adding them. Each sentence is its own player here, so the climax can differ from its share in the breakdown."
          : "Leave-one-out: how much the margin falls without each sentence. Beyond four sentences this stands in for Shapley values, and does not sum to the margin.",
      ),
    ];
  });
  return output;
}

const MATCHES = {
  concatenation: ["u¹ = ReLU(W₁[ō ; õ] + b₁)", 3],
  difference: ["u² = ReLU(W₂(ō − õ) + b₂)", 4],
  product: ["u³ = ReLU(W₃(ō ⊙ õ) + b₃)", 5],
};

/** @param {Explanation} story */
function turnView(story, ending, turn) {
  const { option: words, trace, tone } = passOf(story, ending);
  const { encoder } = story.network;
  const [t, before, gates] = ["¹²³"[turn], "⁰¹²"[turn], trace.gates[turn]];
  const values = memoryCells(story, ending, turn, words);
  const describe = (row, column, value) => `${quote(words[row])}, dimension ${column + 1}: ${signed(value)}`;
  const cells = heatMap({ label: "The memory, as words by dimensions", values, rows: words, tone, describe });
  const gate = (word, n) => word.read && h("span.gate", wordSpan(word, gates[n]), h("span.small", gates[n].toFixed(2)));
  const key = h("p.legend", "Each word's mean gate: 0 keeps the old memory, and 1 replaces it.");
  return section(
    turnName(story, turn),
    [
      encoder.layer_per_turn && `This turn reads ō and c̄ from the backbone's layer ${encoder.read_layers[turn]}. `,
      `After it the memory is largest at ${quote(words[largest(trace.memory[turn])])}. Each row is one word's memory.`,
    ],
    [
      equation(...MATCHES[story.views[turn]]),
      equation(`h${t} = BiLSTM(Wₕ[u${t} ; m${before}])`, 6),
      equation(`g${t} = σ(W[h${t} ; m${before}] + b)`, 8),
      equation(`m${t} = g${t} ⊙ h${t} + (1 − g${t}) ⊙ m${before}`, 7),
    ],
    figure(`memory-turn-${turn + 1}`, cells),
    h("h3", "The gates"),
    figure(`gates-turn-${turn + 1}`, h(`div.gates.${tone}`, words.map(gate)), key),
  );
}

/** @param {Explanation} story */
function partView(story, ending, part) {
  const { exposition, climax, option, trace } = passOf(story, ending);
  const { gated, margin } = story;
  const { encoder, scales, additive } = story.network;
  const layers = encoder.read_layers?.join(", ");
  const plusGate = gated ? " + log w" : "";
  switch (part) {
    case "exposition":
    case "climax":
      return section(
        "Each sentence's share",
        "",
        equation("share(s) = mean over orders of M(before s, and s) − M(before s)"),
        sentenceShares(story),
      );
    case "option":
      return section(
        "The encoder",
        gated
          ? `DeBERTa reads the plot with one ending at a time. Its first ${encoder.gate_after} layers hide the exposition from the rest; the others reveal it by the distillation weights w, adding ${factor(encoder.gate_power)}log w to each attention score. ${encoder.layer_per_turn ? `Turns 1, 2 and 3 read layers ${layers}, ever deeper.` : `Every turn reads a mix of layers ${layers}.`}`
          : "One BiLSTM reads each segment alone, from word vectors, tags and word matches.",
        equation(`ē, c̄, ō = ${gated ? "tanh(W · DeBERTa(e, c, o))" : "BiLSTM(e), BiLSTM(c), BiLSTM(o)"}`),
        h("p.prose", flow([option], plainWord)),
        figure("breakdown", breakdownBars(story)),
      );
    case "distillation":
      return section(
        "Distillation",
        "The exposition is compared with the climax and the ending, and each of its words is rewritten as a mixture of all of them. A row is one such mixture.",
        [
          equation("s = (ē − Attn(ē, c̄)) ⊙ (ē − Attn(ē, ō))", 9),
          gated && equation("w = softmax(f(ē, s)), from the lower layers"),
          equation(`α = softmax(${factor(scales.alpha)}s sᵀ${plusGate})`, 10),
          equation(gated ? "ẽ = α (ē · w ÷ max w)" : "ẽ = α ē", 11),
        ],
        attentionMap("distillation", trace.alpha, exposition, exposition, "exposition"),
      );
    case "matching": {
      const { cosine_match: scale, gate_after: layer } = encoder;
      return section(
        "Option-climax attention",
        "Each word of the ending (a row) looks for its counterpart in the climax.",
        scale
          ? [
              equation(`β = softmax(${scale} cos(o, c)), on the centred states of layer ${layer}`, 2),
              equation("õ = β c̄", 1),
            ]
          : [equation("Attn(x, y) = softmax(x yᵀ) y", "1, 2"), equation("õ = Attn(ō, c̄)")],
        attentionMap("option-climax", trace.climax, option, climax, "climax"),
      );
    }
    case "deem":
      return section(
        "DEEM: the distilled exposition as the first memory",
        "Before turn 1, each word of the ending (a row) fills its memory from the distilled exposition.",
        equation(`m⁰ = Attn(${factor(scales.deem)}ō, ẽ)${gated ? ", with log w added to its scores" : ""}`, 12),
        attentionMap("option-exposition", trace.exposition, option, exposition, "exposition"),
      );
    case "deeav":
      return section(
        "DEEAV: the distilled exposition as one vector",
        `A summary of the exposition goes straight to the output layer. ${gated ? "It is drawn from the words as these weights let them through." : "These are the words' shares in it, aᵀα."}`,
        [equation(`a = softmax(${factor(scales.a)}ẽ v${plusGate})`), equation("ê = aᵀ ẽ", 13)],
        figure("weights", shadedExposition(story, trace.distillation), weightLegend("exposition")),
      );
    case "verdict":
      return section(
        "The verdict, read out after each turn",
        additive
          ? `An ending's score is a sum: a weighted vote from each word's memory, and one from the exposition's summary, which gives this ending ${signed(trace.remainder)}. Only the last turn's is the model's answer.`
          : "Only the last is the model's answer. The output layer was never trained on the earlier memories, so take those as a hint.",
        [
          equation(
            `score = ${additive ? "Σᵢ softmax(f(m³))ᵢ · vote(m³ᵢ) + v · ê" : "FFN([max m³ ; mean m³ ; ê])"}`,
            14,
          ),
          equation(`margin = (score₁ − score₂) ÷ temperature = ${signed(margin)}`),
          equation(`P(ending 1) = σ(${signed(margin)}) = ${firstProbability(margin).toFixed(3)}`),
        ],
        figure("turns", marginBars(story.turnMargins.map((end, turn) => ({ label: turnName(story, turn), end })))),
      );
    default:
      return turnView(story, ending, Number(part.at(-1)) - 1);
  }
}

/**
 * `view` is [part, ending number], as a link carries them.
 * @param {Explanation} story
 */
export function insideTab(story, view = [], onView = (_view) => {}) {
  let part = Object.hasOwn(FEEDS, view[0]) ? view[0] : "distillation";
  let ending = view[1] ? Number(view[1] === "2") : Number(story.margin < 0);
  const picture = h("div");
  const detail = h("div.stack.detail");

  function draw() {
    fill(picture, figure("architecture", architecture(story, ending, part, select)));
    fill(detail, partView(story, ending, part));
  }

  function select(chosen) {
    part = chosen;
    draw();
    onView([part, ending + 1]);
    focusIn(picture, `[data-part="${part}"]`);
    detail.firstElementChild.scrollIntoView({ block: "nearest" });
  }

  const whose = choice("Ending", { 0: "Ending 1", 1: "Ending 2" }, ending, (value) => {
    ending = Number(value);
    draw();
    onView([part, ending + 1]);
  });
  const intro = says(
    "Each ending goes through this network alone. Select a part to open it. Points are log-odds, and a margin above zero favours ending 1.",
  );
  draw();
  return [
    h("div.toolbar", intro, whose),
    picture,
    detail,
    story.device && h("p.device", `${story.model} · ${story.device}`),
  ];
}

// What demn/view/story_data.py sends. Every module can name these types without importing them.

interface Word {
  n: number;
  text: string;
  gap: string;
  read: boolean;
  known: boolean;
}

/** One ending's pass through the network. A matrix has a row for each word, or for each turn. */
interface Trace {
  distillation: number[];
  memory: number[][];
  support?: number[][] | null;
  remainder?: number | null;
  climax: number[][];
  exposition: number[][];
  alpha?: number[][];
  gates?: number[][];
  cells?: string;
}

/** Review's stored verdicts may be older than the optional fields. */
interface Verdict {
  checkpoint: string;
  model: string;
  caveat?: string;
  plot: string[];
  options: string[];
  answer: number | null;
  margin: number;
  fits?: number[] | null;
  fitting?: "both" | "neither" | null;
  warnings: string[];
  trainedOn?: boolean;
}

/** What each word adds to the margin, by its number, as far as that is measured. */
type Effects = (number | null)[];

/** A story with its explanation. The optional fields come with `everything`, from Explore, or in a download. */
interface Explanation extends Verdict {
  code?: string;
  device?: string;
  effects?: Effects | null;
  order?: number[];
  breakdown: { option: number; climax: number; exposition: number };
  says: { verdict: string; distillation: string; memory: string };
  sentences: Word[][];
  views: string[];
  memoryScale: number;
  gated: boolean;
  endings: Trace[];
  turnMargins?: number[];
  network?: {
    scales: { alpha: number; deem?: number; a: number };
    additive?: boolean;
    encoder: {
      gate_after?: number;
      read_layers?: number[];
      layer_per_turn?: boolean;
      gate_power?: number;
      cosine_match?: number;
    };
  };
  effectsAtOnce?: number;
  json?: object;
  shares?: { option: number; sentences: number[]; exact: boolean };
}

/** The element that a selector such as "p.note" makes. */
type ElementOf<S> = S extends `${infer Tag}.${string}`
  ? ElementOf<Tag>
  : S extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[S]
    : HTMLElement;

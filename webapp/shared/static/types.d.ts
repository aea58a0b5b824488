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
  climax: number[][];
  exposition: number[][];
  alpha?: number[][];
  gates?: number[][];
  cells?: string;
}

/** A story with its explanation. The optional fields come with `everything`, or in a download. */
interface Explanation {
  code: string;
  checkpoint: string;
  model: string;
  plot: string[];
  options: string[];
  answer: number | null;
  margin: number;
  breakdown: { option: number; climax: number; exposition: number };
  trainedOn: boolean;
  warnings: string[];
  says: { verdict: string; distillation: string; memory: string };
  sentences: Word[][];
  views: string[];
  memoryScale: number;
  gated: boolean;
  endings: Trace[];
  turnMargins?: number[];
  scales?: { alpha: number; a: number };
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

/** What explore/solving.py sends about a story. */
interface Solution {
  story: { code: string; plot: string[]; endings: string[]; source: string; hasTwin: boolean; isOpening: boolean };
  model: string;
  explanation: Explanation | null;
  device: string;
  notes: string[];
  busy: boolean;
  edits: { from: string; to: string }[];
  examples: Record<string, string[]>;
  status: { states: string[]; pending: boolean; downloads: { text: string; share: number }[] };
}

interface ExploreState extends Partial<Solution> {
  /** Messages by field. "page" has no field. */
  problems: Record<string, string>;
  waiting: boolean;
  /** The last action that brought a story. `count` tells two of a kind apart. */
  arrival: { count: number; action: string; split?: boolean };
  /** The verdict before the edit that led to this story. */
  change?: { edits: Solution["edits"]; margin: number; checkpoint: string };
}

type Store = ReturnType<typeof import("./store.js").createStore>;

// Stories that were typed and not yet read. They last as long as the tab, or a booth's visit.
import { storage } from "../../shared/static/address.js";

/** @typedef {{base: string, plot: string | string[], endings: string[]}} Draft `base` is "new" or a story's code. */

export function createDrafts(booth) {
  const kept = storage("sessionStorage", "demn.drafts", { persistent: !booth });
  const open = storage("sessionStorage", "demn.editing", { persistent: !booth });
  /** @returns {Draft[]} The latest last. */
  const all = () => kept.get() ?? [];
  const without = (base) => all().filter((draft) => draft.base !== base);
  return {
    /** The base of the draft that is in the editor, and the story behind it. */
    open,
    latest: () => all().at(-1),
    of: (base) => all().find((draft) => draft.base === base),
    /** @param {Draft} draft */
    keep: (draft) => kept.set([...without(draft.base), draft]),
    drop: (base) => kept.set(without(base)),
  };
}

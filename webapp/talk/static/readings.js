// What the models say about a talk's stories. It is fetched ahead, so that no step waits.
import { postJson } from "../../shared/static/http.js";
import { readingKey } from "./steps.js";

let examples;

/** The memory models' ready inputs, by model. */
export async function lectureExamples() {
  examples ??= await postJson("lecture/examples");
  return examples;
}

async function read({ plot, endings, answer, checkpoint, kind, fields }) {
  if (!fields) return postJson("talk/read", { plot, endings, answer, checkpoint });
  const reply = await postJson("lecture/answer", { model: kind, fields });
  if (reply.waiting) throw new Error("The model is loading.");
  const example = (await lectureExamples())[kind]?.find((each) => String(each.fields) === String(fields));
  return { answer: reply, example };
}

export function createReadings(onChange) {
  const known = {};
  let queue = Promise.resolve();
  let asked = new Set();
  return {
    known,
    /** Reads those that are new, one at a time. Resolves when all are in. */
    want(inputs) {
      for (const input of inputs) {
        const key = readingKey(input);
        if (asked.has(key)) continue;
        asked.add(key);
        queue = queue.then(async () => {
          known[key] = await read(input).catch((error) => ({ error: error.message }));
          onChange();
        });
      }
      return queue;
    },
    /** The next `want` reads again those that failed, or all of them. */
    expire({ all = false } = {}) {
      asked = new Set([...asked].filter((key) => !all && !known[key]?.error));
    },
  };
}

// Experiments on the story that is shown.
import { postJson } from "../../shared/static/http.js";

/** @param {{code: string, checkpoint: string}} story */
export const linked = (story) => ({ story: story.code, checkpoint: story.checkpoint });
export const probe = (story, question, more = {}) => postJson("explore/probe", { ...linked(story), question, ...more });

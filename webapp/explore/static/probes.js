// Experiments on the story that is shown.
import { postJson } from "../../shared/static/http.js";

/** @param {{code?: string, checkpoint: string, answer?: number}} story */
export const linked = ({ code, checkpoint, answer }) => ({ story: code, checkpoint, answer });
export const probe = (story, question, more = {}) => postJson("explore/probe", { ...linked(story), question, ...more });

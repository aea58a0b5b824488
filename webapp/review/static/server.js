// Calls to Review's routes. Each is safe to repeat, so giving up on one loses nothing.
import { h } from "../../shared/static/dom.js";
import { postJson } from "../../shared/static/http.js";

const PATIENCE = 30_000; // ms; longer than the server waits for its database

export const postReview = (route, body = {}, headers = {}) =>
  postJson(`review/${route}`, body, headers, AbortSignal.timeout(PATIENCE));

export const alertOf = (message) => message && h("p.problem", { role: "alert" }, message);

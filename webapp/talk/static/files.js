// A talk as a file to open again, and as one page that needs no server.
import { postJson } from "../../shared/static/http.js";
import { saveFile } from "../../shared/static/save.js";
import { inputsOf, readingKey } from "./steps.js";
import { parseTalk } from "./stored-talk.js";

export const saveTalk = (talk) => saveFile("demn-talk.json", "application/json", JSON.stringify(talk));

/** @param {File} file */
export async function openTalk(file, mostBytes) {
  if (file.size > mostBytes) throw new Error(`This file is too large for a talk: the limit is ${mostBytes / 1000} kB.`);
  return parseTalk(await file.text());
}

/**
 * The room stays behind, with its token.
 * @param {Sources} sources
 */
export async function saveOffline({ talk, model, readings }) {
  const keys = talk.slides.flatMap((slide) => inputsOf(slide, talk)).map(readingKey);
  const failed = keys.find((key) => readings[key].error);
  if (failed) throw new Error(`A slide is not ready. ${readings[failed].error}`);
  const data = { talk, model, readings: Object.fromEntries(keys.map((key) => [key, readings[key]])) };
  const page = new DOMParser().parseFromString((await postJson("talk/offline")).html, "text/html");
  // With "<" escaped, no story can close the script element that it sits in.
  page.getElementById("data").textContent = JSON.stringify(data).replaceAll("<", "\\u003c");
  saveFile("demn-talk.html", "text/html", `<!doctype html>\n${page.documentElement.outerHTML}`);
}

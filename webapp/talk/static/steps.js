// From a talk, what the model said and the room's state, to the steps of its slides.

import { h } from "../../shared/static/dom.js";
import { MODEL_VIEWS } from "../../shared/static/model-views.js";
import { STORY_SLIDES } from "../../shared/static/story-slides.js";
import { KINDS, NEEDS_ROOM } from "./kinds.js";
import { PLAIN_SLIDES, voteCounter } from "./plain-slides.js";

/** What a story or a memory model's slide is filed under in `readings`. */
export const readingKey = ({ plot, endings, answer, checkpoint, kind, fields }) =>
  JSON.stringify(fields ? [kind, fields] : [plot, endings, answer, checkpoint]);

export const notesOf = (slide) => slide.notes ?? KINDS[slide.kind].notes;

/** The stories or the input that a slide needs the model to have read. */
export const inputsOf = (slide, talk) =>
  slide.fields ? [slide] : [slide.story, slide.twin].filter(Number.isInteger).map((place) => talk.stories[place]);

function pollOf(story, room) {
  const text = (plot, endings) => JSON.stringify([plot, endings]);
  const asked = room.questions.find(({ plot, endings }) => text(plot, endings) === text(story.plot, story.options));
  const { votes = 0, split, room: choice } = asked ?? {};
  return { votes, split, room: choice, counter: () => voteCounter(room, votes) };
}

function lectureSteps(view, reading) {
  const { answer, example } = reading;
  return Array.from({ length: view.steps(answer) }, (_, at) => ({
    title: view.title,
    takeaway: view.says(answer, at),
    look: "memory-model",
    body: () => h("div.lecture", view.draw(answer, at, { example, presenting: true })),
  }));
}

/**
 * `inputs` are as `inputsOf` gives them.
 * @param {Sources} sources
 * @returns {TalkStep[]}
 */
export function slideSteps(slide, inputs, sources) {
  const { room, model, readings } = sources;
  const read = inputs.map((input) => readings[readingKey(input)]);
  const poll = slide.kind === "vote" && room && read[0]?.plot ? pollOf(read[0], room) : undefined;
  function make() {
    if (PLAIN_SLIDES[slide.kind]) return PLAIN_SLIDES[slide.kind](slide, sources);
    if (read.some((each) => !each || each.error)) {
      const said = read.find((each) => each?.error)?.error ?? "The model is reading this…";
      return { title: KINDS[slide.kind].name, body: () => h("p.quiet.unread", said) };
    }
    if (slide.fields) return lectureSteps(MODEL_VIEWS[slide.kind], read[0]);
    return STORY_SLIDES[slide.kind](read[0], { twin: read[1], poll, scores: model?.scores });
  }
  const live = NEEDS_ROOM.includes(slide.kind) ? room : [poll, room?.qr];
  const said = read.map((each) => each && [each.error, each.margin]);
  const stamp = JSON.stringify([slide, inputs, said, live, sources.talk.title, model?.name]);
  return [make()].flat().map((step) => ({ ...step, title: slide.title || step.title, slide, story: read[0], stamp }));
}

/**
 * The whole talk, a list of steps for each slide. Each picked story is a vote after the invitation.
 * @param {Sources} sources
 * @returns {TalkStep[][]}
 */
export function talkSteps(sources) {
  const { talk, room } = sources;
  const slides = talk.slides.flatMap((slide, place) => {
    if (!room && NEEDS_ROOM.includes(slide.kind)) return [];
    const picked = slide.kind === "audience" ? room.picked : [];
    const theirs = { kind: "vote", title: "A story from the room" };
    return [
      { id: `${place}`, steps: slideSteps(slide, inputsOf(slide, talk), sources) },
      ...picked.map((story) => ({ id: `${place}-${story.id}`, steps: slideSteps(theirs, [story], sources) })),
    ];
  });
  return slides.map(({ id, steps }, n) =>
    steps.map((step, at) => ({ ...step, id: `${id}.${at}`, where: `${n + 1} / ${slides.length}` })),
  );
}

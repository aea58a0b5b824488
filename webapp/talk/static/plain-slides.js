// The slides that tell no story of the talk's own.
import { bullets, h, small, warning } from "../../shared/static/dom.js";
import { counted, percent } from "../../shared/static/format.js";

const MEASURES = {
  test: ["Story Cloze test set", "stories", 0.5],
  endingsAlone: ["… with the plot hidden", "stories", 0.5],
  visitorStyle: ["Stories like visitors'", "model-written stories", 0.5],
  pairs: ["Both halves of a twist", "PASTA pairs", 0.25],
};

const qr = (room) => (room?.qr ? h("img.room-qr", { src: room.qr, alt: "QR code to join" }) : h("div.room-qr"));
const tally = (count, one, many) => {
  const [number, ...words] = counted(count, one, many).split(" ");
  return h("p.tally", h("b", number), " ", words.join(" "));
};

/** Stands where a vote's results will be. */
export const voteCounter = (room, votes) => h("div.vote-counter", qr(room), tally(votes, "vote"));

const joining = (room, ...children) => h("div.joining", qr(room), h("div", children));
const codeOf = (room) => [
  h("p.address", room?.address ?? "This slide needs a room."),
  h("p.room-code", room?.code ?? "····-····"),
];

function title({ text }, { talk, model }) {
  const card = (n) => h(`span.motif.e${n}`, h("b.number", n), h("i"));
  const body = () => [h("p.subtitle", text), h("div.motifs", { "aria-hidden": "true" }, card(1), card(2))];
  const takeaway = model?.title && `The model in this talk is DEMN, with ${model.title}.`;
  return { title: talk.title, look: talk.title.length > 36 ? "title-slide long" : "title-slide", takeaway, body };
}

/** A line is a point. The last is the takeaway, if there are several. */
function text(slide) {
  const lines = (slide.text ?? "").split("\n").filter((line) => line.trim());
  const takeaway = lines.length > 1 ? lines.pop() : "";
  return { title: "", takeaway, body: () => bullets("points", lines) };
}

function join(_, { room }) {
  const joined = room && tally(room.joined, "phone is in", "phones are in");
  return {
    title: "Play against the model",
    takeaway: "Scan the code or type it in. No name, no account, nothing to install.",
    body: () => joining(room, codeOf(room), joined, warning(room?.problem)),
  };
}

function audience(_, { room }) {
  const ideas = ["Hide the clue early.", "Say “not”.", "Make the sad ending right."];
  const sent = room && tally(room.sent, "story so far", "stories so far");
  return {
    title: "Fool the model",
    takeaway: "Send a story from your phone. The room keeps it, and the lecturer picks which to try.",
    inviting: true,
    body: () => joining(room, bullets("points", ideas), sent),
  };
}

function scores(_, { model }) {
  const recorded = Object.keys(MEASURES).filter((name) => model?.scores[name]);
  function row(name) {
    const [[label, unit, guessing], { value, interval, n }] = [MEASURES[name], model.scores[name]];
    const style = `--share:${100 * value}%;--low:${100 * interval[0]}%;--high:${100 * interval[1]}%;--guess:${100 * guessing}%`;
    return [
      h("span.measure", label, small(`${n.toLocaleString("en")} ${unit}`)),
      h("span.score-bar", { style }, h("i.reached"), h("i.interval"), h("i.guess")),
      h("b", percent(value, 1)),
    ];
  }
  const { test, pairs } = model?.scores ?? {};
  const twists = pairs ? `, and both halves of ${percent(pairs.value, 1)} of the twists` : "";
  const key = h("p.legend", h("i.guess"), "guessing", h("i.interval"), "95% interval");
  return {
    title: "How good is it?",
    takeaway: test && `${model.title} gets ${percent(test.value, 1)} of the test stories right${twists}.`,
    body: () => (recorded.length ? [h("div.score-bars", recorded.map(row)), key] : h("p", "No scores are recorded.")),
  };
}

function score(_, { room }) {
  const { of, room: ours, model } = room?.score ?? { of: 0, room: 0, model: 0 };
  const scored = room?.questions.filter(({ answer, votes }) => answer && votes) ?? [];
  const mark = (isRight) => h(isRight ? "i.hit" : "i", isRight ? "✓" : "✗");
  function side(name, key, points, others) {
    const hits = scored.map((question) => mark(question[key] === question.answer));
    const shown = [h("b", name), h("span.points-won", points), h("span.hits", hits)];
    return h("div.side", { "data-leads": points > others }, shown);
  }
  const result = ours === model ? "It is a draw" : `The ${ours > model ? "room" : "model"} wins`;
  return {
    title: "The room against the model",
    takeaway: of
      ? `${result}, over ${counted(of, "story", "stories")}. Your own score is on your phone.`
      : "No vote has been scored yet.",
    body: () => h("div.sides", side("The room", "room", ours, model), side("The model", "model", model, ours)),
  };
}

export const PLAIN_SLIDES = { title, text, join, audience, scores, score };

// Each kind of slide: its name in the editor, and the speaker's notes that it starts with.
import { MODEL_VIEWS } from "../../shared/static/model-views.js";

/** The slides that tell a story, in their usual order. */
export const STORY_KINDS = {
  task: {
    name: "The task",
    notes:
      "One minute. This is the Story Cloze task: a short plot, and two endings of which one makes sense. Read it aloud, and ask what one has to know that the text never says. The model treats the last sentence, the climax, apart from the set-up before it. The stories of the ready talk are model-written.",
  },
  plot: {
    name: "The plot",
    notes: "Read it aloud, and take a guess or two from the room before you show the endings.",
  },
  vote: {
    name: "A vote",
    notes:
      "A minute and a half. Read the story aloud, and wait until the count settles. The next press closes the vote and shows the room, the one after that the model, and the last the right answer. Going back reopens the vote, as long as the model has not been shown.",
  },
  endings: {
    name: "The endings alone",
    notes:
      "One minute. Let people guess before you press. The benchmark's wrong endings were written to order, and it shows: they tend to be gloomier, or to wander off the subject. A model can learn that style without following any plot, so a high score alone does not prove that it reads.",
  },
  architecture: {
    name: "The architecture",
    notes:
      "A minute and a half. Go from left to right. The last sentence and the ending decide which words of the set-up are kept. The ending is also matched, word by word, with the last sentence. A memory starts from what was kept and takes in the matches over three turns. The picture follows the ending that won, and leaves out a summary of the set-up that goes straight to the score.",
  },
  matching: {
    name: "Matching",
    notes:
      "Each word of an ending spreads its attention over the last sentence. The shading is the mean over the ending's words. It shows where the network looks, and not which ending that helps.",
  },
  distillation: {
    name: "Distillation",
    notes:
      "One minute. Most of a set-up does not matter to the ending, so the network weighs its words. Ask which words the room would keep. These are the weights that the network computes with, but a heavy word is not proof of a changed verdict: deleting it is the test, and Explore can do that.",
  },
  memory: {
    name: "Memory",
    notes:
      "One minute, three presses. Each turn compares the ending with the last sentence in a new way, and updates a memory at every word of the ending. Point at the legend first: for some models the shading says which ending a word counts for, and for others only where the memory is large.",
  },
  verdict: {
    name: "The verdict",
    notes:
      "Read the bars from the top. The first is where the endings alone lean. The next two are what the last sentence and the set-up add, found by scoring the story with and without each. Together they make the verdict, in log-odds.",
  },
  twist: {
    name: "A twist",
    notes:
      "One minute. The endings stay as they were, so their style cannot help: only reading the plot can. Ask for a prediction before the last press. Then press E and try a twist from the room. In the ready talk this is the first of several twists that the model follows, if it follows any.",
  },
};

export const KINDS = {
  ...STORY_KINDS,
  title: {
    name: "Title",
    notes:
      "Half a minute. Promise three things: the room plays against a model, looks inside it, and tries to fool it.",
  },
  text: { name: "Text", notes: "" },
  join: {
    name: "How to join",
    notes: "One minute. Wait until the count stops rising. The code stays at the foot of every slide for latecomers.",
  },
  scores: {
    name: "The scores",
    notes:
      "One minute. Compare each bar with its mark for guessing; the whiskers are 95% intervals. A pair is two plots with the same endings and opposite answers, and it counts only if both are right, so the endings' style is no help there.",
  },
  audience: {
    name: "Fool the model",
    notes:
      "Two minutes. Stories arrive in the notes window and on your phone, and nobody else sees one until you pick it. Each one that you pick becomes a vote after this slide. Its right answer is its sender's.",
  },
  score: {
    name: "Room against model",
    notes:
      "Half a minute. Each phone shows its own score. The room's answer was its most popular one, and a tie earned nothing. A few chosen stories are a game and not a measurement: the scores slide is the measurement.",
  },
  ...Object.fromEntries(
    Object.entries(MODEL_VIEWS).map(([kind, view]) => [kind, { name: view.title, notes: view.idea }]),
  ),
};

/** They are left out of a talk that has no room. */
export const NEEDS_ROOM = ["join", "audience", "score"];

// Ways in: the owner's token, an invitation, and the personal links that this tab remembers.

import { randomHex, storage, writeAddress } from "../../shared/static/address.js";
import { button, fill, focusIn, form, h } from "../../shared/static/dom.js";
import { counted } from "../../shared/static/format.js";
import { signIn } from "./owner.js";
import { alertOf, postReview } from "./server.js";

// For this tab only, or the next person at a shared computer could open someone else's work.
const remembered = storage("sessionStorage", "demn-review-1");
// Kept only until Join is answered. If the reply is lost, the same secret gets the same link again.
const joining = storage("localStorage", "demn-review-joining-1");
const others = (token) => (remembered.get() ?? []).filter((each) => each.token !== token);
const personOf = (token) => token.split(".")[0];

/** A reissued link takes the place of the old one. */
export const remember = (token, { name, title, set }) =>
  remembered.set([
    { token, name, title, set },
    ...others(token).filter((each) => personOf(each.token) !== personOf(token)),
  ]);

export const stories = (count) => counted(count, "story", "stories");
export const card = (title, ...children) => h("section.card", h("h2", title), children);
export const guidelinesCard = (text) =>
  h("section.card", h("h2.kicker", "Guidelines"), h("p.guidelines", text || "Choose the ending that fits the story."));

/** Fills the screen with one narrow column. */
const column = (screen, title, text, ...children) =>
  fill(screen, h("div.narrow", h("h1", title), h("p", text), children));

const WHEN = {
  each: "After each answer you see what the model chose, and why. From then on that answer stands.",
  end: "When you have answered every story you can see what the model chose, and why.",
  never: "The model's choices are not shown.",
};

/** One field and its button. What was typed stays if `submit` fails. */
function oneField(label, properties, action, submit) {
  const field = h("input.link", { required: true, ...properties });
  const send = h("button.primary", action);
  const problem = h("div");
  async function onSubmit() {
    send.disabled = true;
    await submit(field.value).catch((error) => fill(problem, alertOf(error.message)));
    send.disabled = false;
  }
  return form(onSubmit, h("div.field", h("label", label, field), send), problem);
}

function openPersonal(token, open, options) {
  writeAddress({ join: null, me: token });
  history.replaceState(history.state, "", `?as=annotator${location.hash}`);
  return open(options);
}

function resumeList(open, keep = (_link) => true) {
  const links = (remembered.get() ?? []).filter(keep);
  return links.map(({ token, name, title, set }) => {
    const which = set && links.some((other) => other.title === title && other.set !== set) ? ` (set ${set})` : "";
    const forget = ({ currentTarget }) => {
      remembered.set(others(token));
      currentTarget.parentElement.remove();
    };
    return h(
      "div.resume",
      button(`Continue “${title}”${which} as ${name}`, () => openPersonal(token, open)),
      button("Forget", forget, { class: "quiet", title: "Remove this link from this tab" }),
    );
  });
}

export function entrance(screen, open, problem) {
  column(
    screen,
    "Review",
    "People judge stories before they see the model's verdict, and then check the model.",
    alertOf(problem),
    card("Annotators", h("p", "Open the invitation or the personal link that you were sent."), resumeList(open)),
    card(
      "The owner",
      h("p", "Open the sign-in link that the server gave when it started, or enter its token."),
      oneField("Owner's token", { type: "password", autocomplete: "current-password" }, "Sign in", signIn),
    ),
  );
}

export async function invitation(screen, token, open) {
  const set = await postReview("invitation", { token });
  async function join(name) {
    const secret = joining.get() || randomHex(24);
    joining.set(secret);
    const personal = await postReview("join", { token, name, secret });
    joining.set("");
    await openPersonal(personal.token, open, { joined: true });
  }
  column(
    screen,
    set.title,
    `You are invited to choose the right ending for up to ${stories(set.stories)}. ${WHEN[set.reveal]}`,
    guidelinesCard(set.guidelines),
    h(
      "section.card",
      resumeList(open, (link) => link.set === set.set),
      oneField("Your name", { autocomplete: "name" }, "Join", join),
    ),
  );
  focusIn(screen, "input");
}

import { button, buttons, fill, h, liveOutput, note, report, small, warning } from "../../shared/static/dom.js";
import { counted } from "../../shared/static/format.js";
import { postJson } from "../../shared/static/http.js";
import { linkToShare } from "../../shared/static/share.js";
import { inbox } from "./inbox.js";
import { joinLink } from "./room.js";

const FORMATS = ["csv", "xlsx", "jsonl"];
const PICKING =
  "Open this on your own phone to read and pick stories there. Keep it off the projector: whoever has it can run the room.";

/** Its content is made only while it is open. */
function folded(title, make) {
  const content = h("div.output");
  const ontoggle = () => fill(content, details.open && make());
  const details = h("details", { ontoggle }, h("summary", title), content);
  return details;
}

export function roomCard(room, { isOwner, roomsOff, reach }, titleOf) {
  const [body, counts, earlier, output] = [h("div.output"), h("p.small"), h("div"), liveOutput()];
  let [drawn, isBusy] = [undefined, false];

  const act = (work) => async () => {
    if (isBusy) return;
    isBusy = true;
    await report(output, async () => {
      const said = await work();
      await listRooms();
      return said;
    });
    isBusy = false;
  };
  const open = act(async () => room.use(await postJson("room/open", { title: titleOf() })));
  const afterAsking = (question, route, { id }) =>
    act(async () => {
      if (!confirm(question)) return;
      await postJson(route, { room: id });
      if (room.get()?.id === id) room.use(null);
    });
  const close = (which) =>
    afterAsking("Close this room for good? Its votes and stories are kept.", "room/close", which);

  function entry(each) {
    const { id, title, code, created_at, closed_at, phones, votes, stories } = each;
    const link = (table) => (format) =>
      h("a", { href: `ui/room/export/${id}/${table}.${format}`, "aria-label": `${table} as ${format}` }, format);
    const links = (label, table) => h("span.exports", label, FORMATS.map(link(table)));
    const toReview = act(async () => {
      const { set } = await postJson("room/review", { room: id });
      return note(h("a", { href: `review?set=${set}` }, "Open the new review set"));
    });
    const held = [counted(phones, "phone"), counted(votes, "vote"), `${counted(stories, "story", "stories")} sent in`];
    const isUsed = votes + stories > 0;
    const resume = act(async () => room.use(each));
    return h(
      "li",
      h("b", `${title} · ${code}`),
      small([new Date(created_at).toLocaleString(), closed_at ? "closed" : "open", ...held].join(" · ")),
      buttons(
        votes > 0 && links("Votes", "votes"),
        isUsed && [links("Stories", "stories"), button("Make a review set", toReview)],
        !closed_at && id !== room.get()?.id && [button("Use this room", resume), button("Close it", close(each))],
        button("Delete", afterAsking("Delete this room with all its votes and stories?", "room/delete", each)),
      ),
    );
  }

  async function listRooms() {
    if (!isOwner || roomsOff) return;
    const { rooms } = await postJson("room/list");
    fill(earlier, rooms.length > 0 && h("section.card.rooms", h("h2", "Your rooms"), h("ol", rooms.map(entry))));
  }

  function running(now) {
    const picking = joinLink(reach.root, { pick: now.token });
    const joining = h("a", { href: joinLink(reach.root, { c: now.code }), target: "_blank" }, now.address);
    return [
      buttons(h("b.room-code", now.code), joining, counts, isOwner && button("Close the room", close(now))),
      folded("The audience's stories", () => inbox(now.token)),
      folded("Pick from your phone", () => [small(PICKING), linkToShare(picking, "The lecturer's link")]),
    ];
  }

  function offer() {
    if (roomsOff) return small(`Rooms need the review database. ${roomsOff}`);
    const pitch = small("With a room, the audience votes from their phones and sends in stories.");
    const signIn = small(["To open one, ", h("a", { href: "review" }, "sign in as the owner"), "."]);
    return isOwner ? buttons(button("Open a room", open), pitch) : buttons(pitch, signIn);
  }

  return {
    element: h("section.card.room", { "aria-label": "Room" }, body, output),
    earlier,
    refresh: () => report(output, listRooms),
    draw() {
      const now = room.get();
      if (now) fill(counts, now.trouble || `${counted(now.joined, "phone")} · ${now.sent} sent in`);
      if (drawn === (now?.id ?? null)) return;
      drawn = now?.id ?? null;
      fill(body, now ? running(now) : offer(), (now || isOwner) && !roomsOff && warning(reach.problem));
    },
  };
}

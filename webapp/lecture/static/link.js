// A view's input inside a link, packed as Explore packs a story: the format, a full stop, and
// base64url of zlib-compressed JSON. Here the JSON is the list of the view's fields.
import { h, linkToShare } from "./story.js";

const FORMAT = "1";
const LONGEST_CODE = 16_000;
export const DAMAGED = "This link is damaged or cut short, so its input cannot be opened.";

const through = (content, stream) => new Response(new Blob([content]).stream().pipeThrough(stream));

export async function pack(fields) {
  const bytes = new Uint8Array(await through(JSON.stringify(fields), new CompressionStream("deflate")).arrayBuffer());
  const letters = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `${FORMAT}.${letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Rejects with a message that is fit to show. zlib's checksum finds the damage. */
export async function unpack(code, count) {
  const [format, letters] = code.split(".");
  if (Number(format) > FORMAT) throw new Error("This link was made by a newer version of DEMN.");
  try {
    if (format !== FORMAT || code.length > LONGEST_CODE) throw new RangeError();
    const bytes = Uint8Array.from(atob(letters.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
    const fields = await through(bytes, new DecompressionStream("deflate")).json();
    if (fields.length === count && fields.every((field) => typeof field === "string")) return fields;
  } catch {
    // Whatever went wrong, the visitor can only ask for the link again.
  }
  throw new Error(DAMAGED);
}

/** The page's present address, to copy or scan. */
export function shareCard(publicUrl) {
  const link = `${publicUrl ? `${publicUrl}/lecture` : location.origin + location.pathname}${location.hash}`;
  return [
    h("p.small", "The link restores this model, input and step. The input is inside it; the server keeps no copy."),
    ...linkToShare(link, "Link to this view"),
  ];
}

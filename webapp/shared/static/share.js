// A link to copy or scan.
import { button, buttons, h, liveOutput, report, small, warning } from "./dom.js";
import { postJson } from "./http.js";

const LOCAL = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;
const LOCAL_WARNING =
  "This link points at localhost, so it opens only on this computer. To share it, serve the app on a public address and set DEMN_PUBLIC_URL.";

export const fieldToCopy = (value, label) =>
  h("input.link", { readonly: true, value, "aria-label": label, onfocus: ({ target }) => target.select() });

/** The link in a field, with a button that copies it. */
export function linkToCopy(link, label) {
  const [field, copied] = [fieldToCopy(link, label), liveOutput()];
  const copy = () =>
    report(copied, async () => {
      field.select();
      // Browsers offer the clipboard only over HTTPS and on localhost.
      await navigator.clipboard?.writeText(link);
      return small(navigator.clipboard ? "Copied." : "The link is selected: copy it with your keyboard or menu.");
    });
  return [buttons(field, button("Copy", copy)), copied];
}

/** Without `copyable` there is only the QR code. */
export function linkToShare(link, label, { copyable = true } = {}) {
  const code = liveOutput();
  report(code, async () =>
    h("img.qr", { src: (await postJson("qr", { text: link })).image, alt: "QR code of the link" }),
  );
  const isLocal = LOCAL.test(h("a", { href: link }).hostname);
  return [copyable && linkToCopy(link, label), isLocal && warning(LOCAL_WARNING), code];
}

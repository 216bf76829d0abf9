// Short messages at the foot of the page.

import { fill, h } from "./dom.js";

const SHOWN_MILLISECONDS = 4000;
const place = document.querySelector("#notices");

export function showNotice(text) {
  const notice = h("p", { class: "notice", role: "status" }, text);
  fill(place, notice);
  setTimeout(() => notice.remove(), SHOWN_MILLISECONDS);
}

/** It stays until it is dismissed. Work that was dropped on purpose is no error. */
export function showError(error) {
  if (error.name === "AbortError") return;
  const dismiss = h("button", { class: "quiet", "aria-label": "Dismiss", onclick: () => fill(place) }, "×");
  fill(place, h("p", { class: "notice error", role: "alert" }, error.message, dismiss));
}

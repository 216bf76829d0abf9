// An entity in a list, and the box that searches for them.

import { h } from "../dom.js";
import { latest, pause } from "../latest.js";

const TYPING_MILLISECONDS = 150;
const SHOWN_CHARACTERS = 400;

export function entitySummary({ title, types = [], description = "" }) {
  const tags = types.slice(0, 3).map((type) => h("span", { class: "tag" }, type));
  return h(
    "span",
    { class: "summary" },
    h("span", null, h("strong", { dir: "auto" }, title), tags),
    h("span", { class: "description", dir: "auto" }, description.slice(0, SHOWN_CHARACTERS)),
  );
}

/** Calls `search` with the query and a signal once the typing has paused. */
export function searchBox(label, signal, search) {
  const next = latest(signal);
  const input = h("input", { type: "search", placeholder: label, "aria-label": label });
  input.addEventListener("input", async () => {
    const typing = next();
    await pause(TYPING_MILLISECONDS, typing);
    await search(input.value.trim(), typing);
  });
  return input;
}

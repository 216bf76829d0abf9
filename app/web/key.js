// The key, which is kept until the tab is closed.

import { h } from "./dom.js";
import { ask, field } from "./parts/forms.js";

const NAME = "worldlink-key";
let asking = null;

export function storedKey() {
  return sessionStorage.getItem(NAME);
}

/** Whether one was given. Calls that fail together share one dialog. */
export function askForKey(code) {
  asking ??= dialog(code).finally(() => (asking = null));
  return asking;
}

async function dialog(code) {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const given = await ask({
    title: "This service needs a key",
    body: [h("p", { class: "muted" }, reason(code)), field("Key", input)],
    accept: "Continue",
  });
  if (given) sessionStorage.setItem(NAME, input.value.trim());
  return given;
}

function reason(code) {
  if (code === "read_only_key") return "Your key may only link and look up. This needs WORLDLINK_API_KEY.";
  if (storedKey()) return "That key was not accepted. Try again.";
  return "Enter WORLDLINK_API_KEY, or WORLDLINK_READ_KEY to link and look up only.";
}

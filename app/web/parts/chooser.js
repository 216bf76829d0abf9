// A mention's candidates, to choose its entity from, by click or by key.

import { call, worldPath } from "../api.js";
import { fill, h } from "../dom.js";
import { onKeys } from "../keyboard.js";
import { badge } from "./confidence.js";
import { entitySummary, searchBox } from "./entity.js";
import { whileBusy } from "./forms.js";

const SHOWN = 5;

/** `onChoice` gets an entity, or null for none. The keys work until `signal` aborts. */
export function chooser(world, mention, signal, onChoice) {
  const list = h("div");
  const element = h("div", { class: "stack" });
  const choose = (entity) => whileBusy(element, () => onChoice(entity));

  function option(key, entity, ...content) {
    const attributes = { type: "button", class: "option", "aria-keyshortcuts": key, onclick: () => choose(entity) };
    return h("button", attributes, h("kbd", { "aria-hidden": "true" }, key), content);
  }

  const candidates = mention.candidates.slice(0, SHOWN).map((candidate, index) => {
    const summary = entitySummary(candidate);
    call("GET", worldPath(world, "entities", candidate.id), { signal }).then((entity) =>
      summary.replaceWith(entitySummary(entity)),
    );
    return option(index + 1, candidate, summary, badge(candidate));
  });

  const search = searchBox("Search for another entity", signal, async (q, typing) => {
    if (!q) return fill(list, candidates);
    const query = { q, limit: SHOWN };
    const { entities } = await call("GET", worldPath(world, "entities"), { query, signal: typing });
    const found = entities.map((entity, index) => option(index + 1, entity, entitySummary(entity)));
    fill(list, found.length ? found : h("p", { class: "muted" }, "Nothing matches."));
  });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter") list.querySelector("button")?.focus();
    if (event.key === "Escape" && !search.value) search.blur();
  });

  onKeys(signal, (key) => {
    if (key === "/") return () => search.focus();
    const chosen = /^\d$/.test(key) && element.querySelector(`[aria-keyshortcuts="${key}"]`);
    return chosen && (() => chosen.click());
  });

  const none = option(0, null, entitySummary({ title: "None", description: "It is not in the dictionary." }));
  return fill(element, h("div", null, fill(list, candidates), none), search);
}

// Pages through the dictionary, and searches it.

import { call, worldPath } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { latest } from "../latest.js";
import { entitySummary, searchBox } from "../parts/entity.js";
import { entityEditor } from "../parts/entity-editor.js";
import { button } from "../parts/forms.js";

const PAGE = 25;

export function entitiesView(world, signal) {
  const next = latest(signal);
  const query = { q: "", offset: 0, limit: PAGE };
  const list = h("div");
  const pager = h("div", { class: "row between" });
  const panel = h("aside", { class: "card panel", "aria-label": "Entity" });

  async function load(change) {
    Object.assign(query, change);
    const { entities, total } = await call("GET", worldPath(world, "entities"), { query, signal: next() });
    const { q, offset } = query;
    if (!entities.length && offset) return load({ offset: offset - PAGE });
    fill(list, entities.map((entity) => button(entitySummary(entity), () => edit(entity), "option")));
    const amount = q ? counted(total, "match", "matches") : counted(total, "entity", "entities");
    fill(
      pager,
      h("small", null, total > PAGE ? `${offset + 1}–${offset + entities.length} of ${amount}` : amount),
      h(
        "div",
        { class: "row" },
        offset > 0 && button("← Previous", () => load({ offset: offset - PAGE }), "quiet"),
        offset + PAGE < total && button("Next →", () => load({ offset: offset + PAGE }), "quiet"),
      ),
    );
  }

  function edit(entity) {
    fill(panel, entityEditor(world, entity, close)).classList.add("open");
    panel.querySelector("input").focus();
  }

  function close() {
    fill(panel, h("p", { class: "muted" }, "Choose an entity to edit it. The next link sees the change."));
    panel.classList.remove("open");
    return load();
  }

  close();
  const search = searchBox("Search by name or id", signal, (q) => load({ q, offset: 0 }));
  const header = h("div", { class: "row" }, search, button("Add an entity", () => edit(null)));
  return h("div", { class: "split" }, h("section", { class: "card stack" }, header, pager, list), panel);
}

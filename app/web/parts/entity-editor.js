// The form that adds, changes or deletes one entity.

import { call, worldPath } from "../api.js";
import { h } from "../dom.js";
import { showNotice } from "../notices.js";
import { button, confirmDeletion, field, form, submitButton } from "./forms.js";

/** `entity` is null for a new one. Fields that the form does not show are kept. */
export function entityEditor(world, entity, onDone) {
  const lines = (values = []) => h("textarea", { rows: 2, dir: "auto" }, values.join("\n"));
  const title = h("input", { value: entity?.title, required: true, dir: "auto" });
  const id = h("input", { value: entity?.id, readonly: entity !== null, placeholder: "The title, if left empty" });
  const description = h("textarea", { rows: 4, dir: "auto" }, entity?.description);
  const [aliases, types] = [lines(entity?.aliases), lines(entity?.types)];
  const url = h("input", { value: entity?.url });

  async function save() {
    const edited = {
      ...entity,
      id: entity?.id ?? (id.value.trim() || title.value.trim()),
      title: title.value,
      description: description.value,
      aliases: linesOf(aliases),
      types: linesOf(types),
      url: url.value || null,
    };
    if (!entity && (await exists(world, edited.id))) {
      throw new Error(`An entity already has the id “${edited.id}”. Edit that one, or give this one another id.`);
    }
    await call("POST", worldPath(world, "entities"), { json: { entities: [edited] } });
    showNotice(`Saved ${edited.title}.`);
    await onDone();
  }

  async function remove() {
    if (!(await confirmDeletion(entity.title, "Nothing will be linked to it any more."))) return;
    await call("DELETE", worldPath(world, "entities", entity.id));
    showNotice(`Deleted ${entity.title}.`);
    await onDone();
  }

  const actions = h("div", { class: "row" }, submitButton("Save"), button("Cancel", onDone));
  return form(
    { class: "stack" },
    save,
    h("h2", null, entity ? "Edit the entity" : "Add an entity"),
    field("Title", title),
    field("Id", id),
    field("Description", description),
    h("div", { class: "pair" }, field("Aliases, one a line", aliases), field("Types", types)),
    field("URL", url),
    h("div", { class: "row between" }, actions, entity && button("Delete", remove, "quiet danger")),
  );
}

function linesOf(area) {
  return area.value.split("\n").map((line) => line.trim()).filter(Boolean);
}

async function exists(world, id) {
  try {
    return Boolean(await call("GET", worldPath(world, "entities", id)));
  } catch (error) {
    if (error.code === "entity_not_found") return false;
    throw error;
  }
}

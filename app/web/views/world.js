// A world as a whole: how other programs reach it, its export and its deletion.

import { call, send, worldPath } from "../api.js";
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { button, confirmDeletion, field } from "../parts/forms.js";

export function worldView(world, signal) {
  const address = h("input", { readonly: true, onfocus: () => address.select() });
  call("GET", worldPath(world, "reconcile", "address"), { signal }).then(({ url }) => (address.value = url));

  // A plain link would not send the key.
  async function download() {
    const href = URL.createObjectURL(await (await send("GET", worldPath(world, "export"))).blob());
    h("a", { href, download: `${world.name}.worldlink.jsonl` }).click();
    URL.revokeObjectURL(href);
  }

  async function remove() {
    if (!(await confirmDeletion(world.name, "Its dictionary, documents, labels and models go with it."))) return;
    await call("DELETE", worldPath(world));
    location.hash = "#/";
  }

  const facts = [
    counted(world.entity_count, "entity", "entities"),
    counted(world.document_count, "document"),
    counted(world.label_count, "label"),
    `changed ${moment(world.updated_at)}`,
  ];
  const card = (title, ...content) => h("section", { class: "card stack" }, h("h2", null, title), content);
  const actions = [button("Export", download), button("Delete the world", remove, "quiet danger")];
  const steps = "In a column's menu: Reconcile, Start reconciling, Add standard service.";
  return h(
    "div",
    { class: "stack column" },
    h("div", null, h("h1", null, world.name), h("p", { class: "muted" }, facts.join(" · "))),
    card(
      "From other programs",
      field("Address for OpenRefine", address, steps),
      h("p", null, "All that this page does is in the ", h("a", { href: "docs" }, "HTTP API"), "."),
    ),
    card(
      "Export or delete",
      h("p", { class: "muted" }, "An export holds the entities, documents and labels. New world takes it back."),
      h("div", { class: "row between" }, actions),
    ),
  );
}

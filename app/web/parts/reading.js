// The report of a dry run: what the file holds, and its first entities.

import { h } from "../dom.js";
import { counted, number } from "../format.js";

const SHOWN_CHARACTERS = 140;
const COLUMNS = { title: "Title", id: "Id", description: "Description", aliases: "Aliases", types: "Types" };

export function readingReport(reading) {
  const facts = [
    counted(reading.entity_count, "entity", "entities"),
    reading.label_count && counted(reading.label_count, "label"),
    reading.format,
    reading.encoding,
  ];
  const skipped = reading.skipped.map(
    ({ reason, count, examples }) => `Skipped ${number(count)}: ${reason} (${examples.join(", ")})`,
  );
  const remarks = [...skipped, ...reading.notes].map((remark) => h("li", null, remark));
  return [
    h("h3", null, facts.filter(Boolean).join(" · ")),
    h("div", { class: "scrolling" }, table(reading.first_entities)),
    remarks.length > 0 && h("ul", { class: "muted" }, remarks),
  ];
}

function table(entities) {
  const tells = (entity, name) => (name === "id" ? entity.id !== entity.title : entity[name].length > 0);
  const used = Object.keys(COLUMNS).filter((name) => entities.some((entity) => tells(entity, name)));
  const row = (entity) => h("tr", null, used.map((name) => h("td", { dir: "auto" }, shortened(entity[name]))));
  const head = h("tr", null, used.map((name) => h("th", null, COLUMNS[name])));
  return h("table", null, h("thead", null, head), h("tbody", null, entities.map(row)));
}

function shortened(value) {
  const text = [value].flat().join(" · ");
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

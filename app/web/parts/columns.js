// The controls that correct how a file is read. Each change is reported as a part of the API's `columns`.

import { h } from "../dom.js";
import { field } from "./forms.js";

const ROLES = {
  title: "Title",
  id: "Id",
  description: "Description",
  aliases: "Aliases",
  related_names: "Related names",
  types: "Types",
  url: "URL",
};
const SINGLE = ["title", "id", "url"];
const OPTIONS = {
  sheet: ["Sheet", { placeholder: "Name or number" }],
  header: ["Header row", { type: "number", min: 0, placeholder: "0 for none" }],
  separator: ["Between cells", { maxlength: 1, placeholder: ";" }],
  list_separator: ["Between aliases", { maxlength: 8, placeholder: "|" }],
  encoding: ["Encoding", { placeholder: "cp1252" }],
  language: ["Language of an ontology", { placeholder: "de" }],
};

export function roleChoices({ available_columns: names, columns }, onChange) {
  if (!names.length) return null;
  const nameOf = (column) => (typeof column === "number" ? names[column - 1] : column);
  // With no header, the names are made up, and only a number means a column.
  const referTo = (name) => (columns?.header === 0 ? names.indexOf(name) + 1 : name);
  const choices = Object.entries(ROLES).map(([role, label]) => {
    const chosen = [columns?.[role] ?? []].flat().filter(Boolean).map(nameOf);
    const control = SINGLE.includes(role)
      ? oneColumn(label, names, chosen, (name) => onChange({ [role]: name && referTo(name) }))
      : severalColumns(label, names, chosen, (all) => onChange({ [role]: all.map(referTo) }));
    return h("div", { class: "field" }, h("span", null, label), control);
  });
  return h("div", { class: "fields" }, choices);
}

function oneColumn(label, names, chosen, onChange) {
  const joined = chosen.length > 1 && h("option", { disabled: true, selected: true }, chosen.join(" + "));
  return h(
    "select",
    { "aria-label": label, onchange: (event) => onChange(event.target.value) },
    h("option", { value: "" }, "none"),
    names.map((name) => h("option", { value: name, selected: !joined && name === chosen[0] }, name)),
    joined,
  );
}

function severalColumns(label, names, chosen, onChange) {
  const chip = (name) => {
    const onclick = () => onChange(chosen.filter((other) => other !== name));
    return h("button", { type: "button", class: "chip", "aria-label": `Remove ${name} from ${label}`, onclick }, name);
  };
  const adder = h(
    "select",
    { "aria-label": label, onchange: () => onChange([...chosen, adder.value]) },
    h("option", { disabled: true, selected: true }, chosen.length ? "+" : "none"),
    names.filter((name) => !chosen.includes(name)).map((name) => h("option", { value: name }, name)),
  );
  return h("div", { class: "chips" }, chosen.map(chip), adder);
}

export function readingOptions(onChange) {
  const fields = Object.entries(OPTIONS).map(([option, [label, attributes]]) => {
    const onchange = (event) => onChange({ [option]: event.target.value || undefined });
    return field(label, h("input", { ...attributes, onchange }));
  });
  return h("details", null, h("summary", null, "More options"), h("div", { class: "fields" }, fields));
}

// How a confidence is shown.

import { h } from "../dom.js";
import { confidence } from "../format.js";

const BANDS = [
  { name: "sure", from: 0.9, label: "90% or more" },
  { name: "likely", from: 0.6, label: "60% or more" },
  { name: "unsure", from: 0, label: "under 60%" },
];
const LONG_SHOT = 0.2;

/** The class for a link's entity, which may be null. */
export function band(entity) {
  return entity ? BANDS.find(({ from }) => entity.confidence >= from).name : "unlinked";
}

export function badge(entity) {
  const colour = band(entity?.confidence >= LONG_SHOT ? entity : null);
  return h("span", { class: `badge ${colour}` }, entity ? confidence(entity.confidence) : "none");
}

export function legend() {
  const entries = [...BANDS, { name: "unlinked", label: "no entity" }];
  return h("p", { class: "legend" }, entries.map(({ name, label }) => h("span", { class: `marked ${name}` }, label)));
}

// Stores texts and labels. Offsets count UTF-16 units, as JavaScript's strings do.

import { call, worldPath } from "./api.js";

export function storeDocuments(world, documents) {
  return call("POST", worldPath(world, "documents"), { json: { documents, offsets: "utf16" } });
}

/** People label what looks doubtful or wrong, so these labels are `picked`: no fair sample to calibrate on. */
export function storeLabel(world, { id, text }, { start, end }, entity) {
  const mentions = [{ start, end, entity_id: entity?.id ?? null, picked: true }];
  return storeDocuments(world, [{ id, text, mentions }]);
}

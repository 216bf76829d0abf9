// A text with its mentions marked, in which any other span can be selected.

import { h } from "../dom.js";
import { confidence } from "../format.js";
import { band } from "./confidence.js";

/** The text's nodes. `mentions` are in order and do not overlap. */
export function marked(text, mentions, onOpen) {
  let at = 0;
  const nodes = mentions.flatMap((mention) => {
    const before = text.slice(at, mention.start);
    at = mention.end;
    return [before, mark(mention, onOpen)];
  });
  return [...nodes, text.slice(at)];
}

// Not a <button>, whose text can be neither selected nor wrapped.
function mark(mention, onOpen) {
  const { entity, text, start } = mention;
  const attributes = {
    class: `marked ${band(entity)}`,
    role: "button",
    tabindex: 0,
    title: entity ? `${entity.title}, ${confidence(entity.confidence)}` : "No entity",
    "data-start": start,
    onclick: () => getSelection().isCollapsed && onOpen(mention),
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onOpen(mention);
    },
  };
  return h("mark", attributes, text);
}

/** The span that is selected in an element filled by `marked`, or null. */
export function selectedSpan(element, text) {
  const selection = getSelection();
  if (selection.isCollapsed || !element.contains(selection.getRangeAt(0).startContainer)) return null;
  const range = selection.getRangeAt(0);
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = before.toString().length;
  return trimmed(text, start, start + range.toString().length);
}

/** The span without the spaces at its ends, or null if that leaves nothing. */
export function trimmed(text, start, end) {
  const covered = text.slice(start, end);
  const first = start + covered.search(/\S/);
  return covered.trim() ? { start: first, end: first + covered.trim().length } : null;
}

export function overlap(one, other) {
  return one.start < other.end && other.start < one.end;
}

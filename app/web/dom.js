// Builds elements. A string always becomes a text node, so nothing that a user wrote is ever parsed as HTML.

/** Attributes named on… are listeners. Attributes and children that are null or false are left out. */
export function h(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (isPresent(child)) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function isPresent(value) {
  return value !== undefined && value !== null && value !== false;
}

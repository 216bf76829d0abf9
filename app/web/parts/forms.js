// Fields, forms and dialogs.

import { h } from "../dom.js";

export function field(label, control, hint) {
  return h("label", { class: "field" }, h("span", null, label), control, hint && h("small", null, hint));
}

export function button(label, onclick, kind) {
  return h("button", { type: "button", class: kind, onclick }, label);
}

export function submitButton(label, kind = "primary") {
  return h("button", { type: "submit", class: kind }, label);
}

/** Runs `action`, unless the element is still busy with an earlier one. */
export async function whileBusy(element, action) {
  if (element.hasAttribute("aria-busy")) return;
  element.setAttribute("aria-busy", "true");
  try {
    await action();
  } finally {
    element.removeAttribute("aria-busy");
  }
}

export function form(attributes, action, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    whileBusy(event.target, action);
  }
  return h("form", { ...attributes, onsubmit }, children);
}

/** A button that opens the file picker. */
export function filePicker(label, attributes, onFiles) {
  const input = h("input", { type: "file", class: "unseen", ...attributes });
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) onFiles(files);
  });
  return h("label", { class: "button" }, label, input);
}

/** Shows a dialog, and tells whether it was accepted. */
export function ask({ title, body, accept, kind }) {
  const dialog = h("dialog", { "aria-label": title });
  const actions = h("div", { class: "row end" }, button("Cancel", () => dialog.close()), submitButton(accept, kind));
  dialog.append(form({ class: "stack" }, () => dialog.close("yes"), h("h2", null, title), body, actions));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

export function confirmDeletion(what, consequence) {
  return ask({ title: `Delete ${what}?`, body: h("p", null, consequence), accept: "Delete", kind: "danger" });
}

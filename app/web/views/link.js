// Links a pasted text, and takes corrections as labels.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { onKeys } from "../keyboard.js";
import { storeDocuments, storeLabel } from "../labels.js";
import { latest } from "../latest.js";
import { showNotice } from "../notices.js";
import { chooser } from "../parts/chooser.js";
import { badge, legend } from "../parts/confidence.js";
import { entitySummary } from "../parts/entity.js";
import { button, form, submitButton } from "../parts/forms.js";
import { marked, overlap, selectedSpan, trimmed } from "../parts/passage.js";

const MODES = ["fast", "balanced", "thorough"];
// By world, so that a look at another view loses nothing. `pinned` are the spans that were selected or labelled.
const drafts = new Map();

export function linkView(world, signal) {
  if (!drafts.has(world.name)) drafts.set(world.name, { text: "", pinned: [], mode: "" });
  const draft = drafts.get(world.name);
  const [nextAnswer, nextPanel] = [latest(signal), latest(signal)];
  const sheet = h("section", { class: "card sheet" });
  const panel = h("aside", { class: "card panel", "aria-label": "Links" });
  const passage = h("div", { class: "passage", dir: "auto" });
  const selectionButton = button("Link selection", () => linkSpan(selectedSpan(passage, draft.text)), "primary");
  let mentions = [];

  function edit() {
    nextAnswer();
    nextPanel();
    const editor = textEditor(world, draft, (span) => (span ? linkSpan(span) : link()));
    fill(sheet, editor);
    showPanel(false, h("h2", null, "Links"), h("p", { class: "muted" }, "They appear here once you link a text."));
    requestAnimationFrame(() => editor.querySelector("textarea").focus());
  }

  async function link(pinned = draft.pinned) {
    const answer = await linkText(world, { ...draft, pinned }, nextAnswer());
    [draft.pinned, mentions, selectionButton.disabled] = [pinned, answer.mentions, true];
    fill(passage, marked(draft.text, mentions, open));
    const actions = [selectionButton, button("Edit text", edit), button("Keep for review", keep)];
    const origin = h("small", null, `${answer.mode} mode · ${answer.model === "base" ? "base" : "adapted"} model`);
    const footer = h("footer", { class: "row between" }, legend(), origin);
    fill(sheet, h("header", { class: "row" }, actions), passage, footer);
    list();
  }

  async function linkSpan({ start, end }) {
    await link([...draft.pinned.filter((span) => !overlap(span, { start, end })), { start, end }]);
    open(mentions.find((mention) => mention.start === start));
  }

  async function keep() {
    await storeDocuments(world, [{ text: draft.text }]);
    showNotice("Kept. Its doubtful mentions will come up in Review.");
  }

  function list() {
    nextPanel();
    highlight(null);
    const hint = mentions.length ? "Click one for its candidates." : "No name of the dictionary was found.";
    showPanel(
      false,
      h("h2", null, counted(mentions.filter((mention) => mention.entity).length, "link")),
      h("p", { class: "muted" }, `${hint} Select words to link them.`),
      h("div", null, mentions.map((mention) => linkRow(mention, open))),
    );
  }

  function open(mention) {
    const shown = nextPanel();
    const heading = h("h2", { dir: "auto" }, `“${mention.text}”`);
    showPanel(
      true,
      h("div", { class: "row between" }, heading, button("All links", list, "quiet")),
      h("p", { class: "muted" }, "Your choice counts from the next answer."),
      chooser(world, mention, shown, (entity) => label(mention, entity)),
    );
    onKeys(shown, (key) => key === "Escape" && list);
    highlight(mention);
  }

  async function label(mention, entity) {
    await storeLabel(world, { text: draft.text }, mention, entity);
    await linkSpan(mention);
    showNotice(`Labelled “${mention.text}” as ${entity?.title ?? "not in the dictionary"}.`);
  }

  function showPanel(isOpen, ...content) {
    fill(panel, content).classList.toggle("open", isOpen);
  }

  function highlight(mention) {
    passage.querySelector(".current")?.classList.remove("current");
    const mark = mention && passage.querySelector(`[data-start="${mention.start}"]`);
    mark?.classList.add("current");
    mark?.focus();
    mark?.scrollIntoView({ block: "nearest" });
  }

  const watchSelection = () => (selectionButton.disabled = !selectedSpan(passage, draft.text));
  document.addEventListener("selectionchange", watchSelection, { signal });
  edit();
  if (draft.text.trim()) link();
  return h("div", { class: "split" }, sheet, panel);
}

/** `onLink` gets the span that is selected, if any: a keyboard can select only here. */
function textEditor(world, draft, onLink) {
  const placeholder = `Paste a text to link it to the entities of ${world.name}.`;
  const area = h("textarea", { "aria-label": "Text", placeholder, required: true, dir: "auto" }, draft.text);
  const mode = h(
    "select",
    { "aria-label": "Mode", onchange: () => (draft.mode = mode.value) },
    h("option", { value: "" }, "default mode"),
    MODES.map((name) => h("option", { selected: name === draft.mode }, name)),
  );
  function submit() {
    const span = trimmed(draft.text, area.selectionStart, area.selectionEnd);
    const isWhole = span && span.end - span.start === draft.text.trim().length;
    return onLink(isWhole ? null : span);
  }
  const hint = h("small", { class: "keys-hint" }, "Ctrl+Enter links.");
  const header = h("header", { class: "row" }, submitButton("Link"), mode, hint);
  const editor = form({ class: "editor" }, submit, header, area);
  area.addEventListener("input", () => Object.assign(draft, { text: area.value, pinned: [] }));
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
  });
  return editor;
}

/** The mentions that the service finds, and in place of any that they overlap, the pinned ones. */
async function linkText(world, { text, pinned, mode }, signal) {
  const documents = [{ text }, { text, mentions: pinned }];
  const json = { world: world.name, documents, offsets: "utf16", mode: mode || null };
  const reply = await call("POST", "link/batch", { json, signal });
  const [found, chosen] = reply.documents.map((linked) => linked.mentions);
  const others = found.filter((mention) => !chosen.some((span) => overlap(span, mention)));
  return { ...reply, mentions: [...chosen, ...others].sort((one, other) => one.start - other.start) };
}

function linkRow(mention, open) {
  const title = mention.entity?.title ?? "No entity";
  const summary = entitySummary({ title, description: title === mention.text ? "" : `“${mention.text}”` });
  return button([summary, badge(mention.entity)], () => open(mention), "option");
}

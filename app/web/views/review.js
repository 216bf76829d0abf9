// Goes through the least certain mentions of the world's documents.

import { call, worldPath } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { onKeys } from "../keyboard.js";
import { storeDocuments, storeLabel } from "../labels.js";
import { latest } from "../latest.js";
import { showNotice } from "../notices.js";
import { chooser } from "../parts/chooser.js";
import { badge, band } from "../parts/confidence.js";
import { button, filePicker } from "../parts/forms.js";
import { progressBar } from "../parts/job.js";

const ROUND = 20;
const CONTEXT_CHARACTERS = 180;

export function reviewView(world, signal) {
  const [nextRound, nextMention] = [latest(signal), latest(signal)];
  const body = h("div");
  const tally = h("p", { class: "muted" });

  function showTally({ document_count, label_count }) {
    const held = `${counted(document_count, "document")} and ${counted(label_count, "label")}`;
    fill(tally, `${held}. The least certain mentions come first.`);
  }

  async function addFiles(files) {
    const documents = await Promise.all(files.map(async (file) => ({ text: await textOf(file) })));
    showTally(await storeDocuments(world, documents));
    showNotice(`Added ${counted(files.length, "document")}.`);
    await load(0);
  }

  async function load(offset) {
    nextMention();
    fill(body, h("div", { class: "card" }, progressBar("Looking for doubtful mentions")));
    const query = { offset, limit: ROUND, offsets: "utf16" };
    const round = await call("GET", worldPath(world, "review"), { query, signal: nextRound() });
    if (round.mentions.length) return show(round, 0);
    if (round.next_offset !== null) return load(round.next_offset);
    const remedy = "Add text files here, or keep a text in the Link view.";
    const more = offset ? button("Start again", () => load(0)) : h("p", { class: "muted" }, remedy);
    fill(body, h("div", { class: "card empty" }, h("h2", null, "Nothing to review"), more));
  }

  function show(round, position) {
    if (position === round.mentions.length) return load(round.next_offset ?? 0);
    const mention = round.mentions[position];
    const source = { id: mention.document_id, text: round.texts[mention.document_id] };
    const shown = nextMention();
    const [back, skip] = [() => show(round, Math.max(position - 1, 0)), () => show(round, position + 1)];

    async function label(entity) {
      showTally(await storeLabel(world, source, mention, entity));
      mention.label = entity?.title ?? "None";
      if (!shown.aborted) await skip();
    }

    const hint = h("small", { class: "keys-hint" }, "Keys: 1–5 choose, 0 none, / search, ← → move");
    const moves = h("div", { class: "row" }, hint, button("← Back", back, "quiet"), button("Skip →", skip, "quiet"));
    const card = h(
      "section",
      { class: "card stack" },
      h("div", { class: "row between" }, h("h2", null, `${position + 1} of ${round.mentions.length}`), moves),
      excerpt(source.text, mention),
      chooser(world, mention, shown, label),
    );
    const rows = round.mentions.map((one, index) => queueRow(one, index === position, () => show(round, index)));
    const queue = h("aside", { class: "card panel narrow", "aria-label": "Queue" }, rows);
    fill(body, h("div", { class: "split" }, card, queue));
    queue.scrollTop = rows[position].offsetTop - queue.clientHeight / 2;
    onKeys(shown, (key) => ({ ArrowLeft: back, ArrowRight: skip })[key]);
  }

  showTally(world);
  load(0);
  const picker = filePicker("Add text files", { multiple: true, accept: "text/*,.md" }, addFiles);
  const header = h("div", { class: "row between" }, h("div", null, h("h1", null, "Review"), tally), picker);
  return h("div", { class: "stack" }, header, body);
}

async function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(`${file.name} is not UTF-8 text, so no file was added. Save it as plain text in UTF-8.`);
  }
}

function excerpt(text, { start, end, entity }) {
  const [from, to] = [Math.max(start - CONTEXT_CHARACTERS, 0), end + CONTEXT_CHARACTERS];
  const [before, after] = [text.slice(from, start), text.slice(end, to)];
  return h(
    "blockquote",
    { class: "passage", dir: "auto" },
    from > 0 ? `… ${before.replace(/^\S{0,30}\s+/, "")}` : before,
    h("mark", { class: `marked current ${band(entity)}` }, text.slice(start, end)),
    to < text.length ? `${after.replace(/\s+\S{0,30}$/, "")} …` : after.trimEnd(),
  );
}

function queueRow(mention, isCurrent, onclick) {
  const label = mention.label && h("span", { class: "description" }, `✓ ${mention.label}`);
  const summary = h("span", { class: "summary" }, h("span", { dir: "auto" }, mention.text), label);
  const attributes = { type: "button", class: "option", "aria-current": isCurrent && "true", onclick };
  return h("button", attributes, summary, !label && badge(mention.entity));
}

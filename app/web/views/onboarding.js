// Makes a world of a file: shows how it is read, takes corrections, and loads it.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { latest } from "../latest.js";
import { showNotice } from "../notices.js";
import { readingOptions, roleChoices } from "../parts/columns.js";
import { field, filePicker, form, submitButton } from "../parts/forms.js";
import { follow, progressBar } from "../parts/job.js";
import { readingReport } from "../parts/reading.js";

const FORMATS = "CSV, TSV, Excel, JSON, JSON Lines, OBO, SKOS, OWL or a MediaWiki dump. A list of names will do.";

export function onboardingView(worlds, signal) {
  const next = latest(signal);
  const body = h("div");
  const hero = h("div", { class: "hero" });
  const zone = h(
    "div",
    { class: "drop" },
    h("div", null, h("h2", null, "Drop a dictionary file here"), h("p", { class: "muted" }, FORMATS)),
    filePicker("Choose a file", {}, take),
  );

  function take([file]) {
    if (!file) return;
    fill(hero);
    zone.classList.add("small");
    fill(body, fileForm(file, worlds, next()));
  }

  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files);
  }

  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag, { signal });
  const lead = "Bring a glossary, a catalogue, an ontology or a wiki. It needs no labels and no training.";
  fill(hero, h("h1", null, "Link text to your own dictionary"), h("p", { class: "muted" }, lead));
  return h("div", { class: "stack column" }, hero, zone, body);
}

function fileForm(file, worlds, signal) {
  const next = latest(signal);
  const corrections = {};
  const name = h("input", { value: freeName(file, worlds), required: true, pattern: "[a-z0-9][a-z0-9_\\-]{0,62}" });
  const [loading, choices, report] = [h("div"), h("div"), h("div", { class: "stack" })];
  const submit = submitButton("Create the world");
  const heading = h("h2", { dir: "auto" }, `How ${file.name} is read`);
  const reading = h("section", { class: "card stack" }, heading, choices, readingOptions(preview), report);

  /** With no `world`, a dry run. */
  async function upload(place, columns, world) {
    const [data, running] = [new FormData(), next()];
    if (world) data.append("name", world);
    data.append("columns", JSON.stringify(columns));
    data.append("file", file);
    const bar = progressBar("Uploading");
    fill(place, bar);
    const sending = call("POST", "worlds", { query: { dry_run: !world }, form: data, signal: running });
    return follow(await sending.finally(() => bar.remove()), place, running);
  }

  async function preview(correction) {
    Object.assign(corrections, correction);
    submit.disabled = true;
    try {
      const result = await upload(report, corrections);
      submit.disabled = false;
      if (!result) return;
      showChoices(result.reading);
      fill(report, readingReport(result.reading));
    } catch (error) {
      if (error.name === "AbortError") return;
      const isAsked = error.code === "unclear_columns" && (await askForTitle().catch(() => false));
      const text = isAsked ? "It is unclear which column holds the title. Choose it above." : error.message;
      fill(report, h("p", { class: "problem", role: "alert" }, text));
    }
  }

  // A reading that fails has no report, so the columns' names come from one that takes the first as the title.
  async function askForTitle() {
    const result = await upload(report, { ...corrections, title: 1 });
    if (result) showChoices({ ...result.reading, columns: { header: result.reading.columns?.header } });
    return result !== null;
  }

  function showChoices(read) {
    const focused = choices.querySelector("select:focus")?.ariaLabel;
    fill(choices, roleChoices(read, preview));
    if (focused) choices.querySelector(`[aria-label="${focused}"]`)?.focus();
  }

  async function create() {
    const world = name.value;
    reading.inert = true;
    const result = await upload(loading, corrections, world).finally(() => (reading.inert = false));
    if (!result) return;
    showNotice(`Loaded ${counted(result.entity_count, "entity", "entities")}.`);
    location.hash = `#/worlds/${world}/link`;
  }

  preview();
  const naming = field("Name of the world", name, "Lower-case letters, digits, - and _");
  const header = form({ class: "row between" }, create, naming, submit);
  return h("div", { class: "stack" }, h("section", { class: "card stack" }, header, loading), reading);
}

function freeName(file, worlds) {
  const letters = file.name.split(".")[0].normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  const stem = (letters.match(/[a-z0-9]+/g) ?? ["world"]).join("-").slice(0, 56);
  let name = stem;
  for (let number = 2; worlds.some((world) => world.name === name); number++) name = `${stem}-${number}`;
  return name;
}

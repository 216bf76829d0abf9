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
  const [status, choices, report] = [h("div"), h("div"), h("div", { class: "stack" })];
  const submit = submitButton("Create the world");

  async function upload(query, fields = {}, columns = corrections) {
    const [data, running] = [new FormData(), next()];
    for (const entry of Object.entries({ ...fields, columns: JSON.stringify(columns), file })) data.append(...entry);
    const bar = progressBar("Uploading");
    fill(status, bar);
    const job = await call("POST", "worlds", { query, form: data, signal: running }).finally(() => bar.remove());
    return follow(job, status, running);
  }

  async function preview(correction) {
    Object.assign(corrections, correction);
    submit.disabled = true;
    try {
      const result = await upload({ dry_run: true });
      if (!result) return;
      fill(choices, roleChoices(result.reading, preview));
      fill(report, readingReport(result.reading));
      submit.disabled = false;
    } catch (error) {
      if (error.name === "AbortError") return;
      showProblem(error.message);
      if (error.code === "unclear_columns") await askForTitle();
    }
  }

  // A reading that fails has no report, so the columns' names come from one that takes the first as the title.
  async function askForTitle() {
    const result = await upload({ dry_run: true }, {}, { ...corrections, title: 1 });
    if (!result) return;
    const { available_columns, columns } = result.reading;
    fill(choices, roleChoices({ available_columns, columns: { header: columns.header } }, preview));
    showProblem("It is unclear which column holds the title. Choose it above.");
  }

  function showProblem(text) {
    fill(report, h("p", { class: "problem", role: "alert" }, text));
  }

  async function create() {
    const world = name.value;
    const result = await upload({}, { name: world });
    if (!result) return;
    showNotice(`Loaded ${counted(result.entity_count, "entity", "entities")}.`);
    location.hash = `#/worlds/${world}/link`;
  }

  preview();
  const naming = field("Name of the world", name, "Lower-case letters, digits, - and _");
  const header = form({ class: "row between" }, create, naming, submit);
  const heading = h("h2", { dir: "auto" }, `How ${file.name} is read`);
  const reading = h("section", { class: "card stack" }, heading, choices, readingOptions(preview), report);
  return h("div", { class: "stack" }, h("section", { class: "card stack" }, header, status), reading);
}

function freeName(file, worlds) {
  const letters = file.name.split(".")[0].normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  const stem = (letters.match(/[a-z0-9]+/g) ?? ["world"]).join("-").slice(0, 56);
  let name = stem;
  for (let number = 2; worlds.some((world) => world.name === name); number++) name = `${stem}-${number}`;
  return name;
}

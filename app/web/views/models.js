// Starts an adaptation, watches it, and chooses among the world's models.

import { call, worldPath } from "../api.js";
import { fill, h } from "../dom.js";
import { duration, moment, number, percent } from "../format.js";
import { showNotice } from "../notices.js";
import { curves } from "../parts/curves.js";
import { button, confirmDeletion, field, form, submitButton } from "../parts/forms.js";
import { follow, isActive } from "../parts/job.js";
import { liveCurves } from "../parts/live-curves.js";

const ACTIVATION = { auto: "if it measures better", always: "in any case", never: "only when I switch" };
const ABOUT = "Trains a model on this world's dictionary, documents and labels. Linking goes on meanwhile.";

export function modelsView(world, signal) {
  const [status, live, list] = [h("div"), h("div"), h("div", { class: "stack" })];
  const minutes = h("input", { type: "number", value: 10, min: 0.1, step: "any", required: true });
  const activate = h("select", null, Object.entries(ACTIVATION).map(([value, text]) => h("option", { value }, text)));
  const fields = [field("Minutes, at most", minutes), field("Use the new model", activate)];
  const starter = form({ class: "row bottom-aligned" }, start, fields, submitButton("Start adapting"));

  async function start() {
    const json = { max_seconds: minutes.valueAsNumber * 60, activate: activate.value };
    await watch(await call("POST", worldPath(world, "adapt"), { json }));
  }

  async function watch(job) {
    starter.hidden = true;
    try {
      const result = await follow(job, status, signal, liveCurves(job, live));
      if (result) showNotice(`The new model is ${result.model.went_live ? "in use" : "kept, but not in use"}.`);
    } finally {
      starter.hidden = false;
      fill(live);
    }
    await resume();
  }

  /** Watches the adaptation whose turn it is, or else says why the latest failed. */
  async function resume() {
    // The jobs first: one that ends between the two calls is then watched to its end, and not missing from both.
    const { jobs } = await call("GET", "jobs", { query: { world: world.name }, signal });
    await load();
    const adaptations = jobs.filter((job) => job.kind === "adapt");
    const [active, error] = [adaptations.findLast(isActive), adaptations[0]?.error];
    if (active) await watch(active);
    else if (error) fill(status, h("p", { class: "problem" }, `The last adaptation failed. ${error.detail}`));
  }

  async function load() {
    const { model: current, models } = await call("GET", worldPath(world, "models"), { signal });
    const switcher = (id) =>
      id === current ? h("span", { class: "badge sure" }, "In use") : button("Use this model", () => use(id));
    const adapted = models.map((model) => {
      const actions = [button("Delete", () => remove(model), "quiet danger"), switcher(model.id)];
      return modelCard(`Adapted ${moment(model.created_at)}`, actions, outcome(model));
    });
    const about = h("p", { class: "muted" }, "The model that ships with worldlink. It uses your labels too.");
    fill(list, adapted, modelCard("Base model", switcher("base"), about));
  }

  async function use(id) {
    await call("PUT", worldPath(world, "model"), { json: { id } });
    await load();
  }

  async function remove({ id }) {
    if (!(await confirmDeletion("this model", "If it is in use, the world goes back to the base model."))) return;
    await call("DELETE", worldPath(world, "models", id));
    await load();
  }

  resume();
  const heading = h("div", null, h("h2", null, `Adapt to ${world.name}`), h("p", { class: "muted" }, ABOUT));
  const adapting = h("section", { class: "card stack" }, heading, starter, status, live);
  return h("div", { class: "stack column" }, adapting, list);
}

function modelCard(title, actions, content) {
  const header = h("div", { class: "row between" }, h("h2", null, title), h("div", { class: "row" }, actions));
  return h("section", { class: "card stack", "aria-label": title }, header, content);
}

function outcome({ id, reason, report, read_deleted_documents }) {
  const change = ({ before, after, count }) => `${percent(before)} → ${percent(after)} of ${number(count)}`;
  const figures = [
    ["Held-out labels", report.labels && change(report.labels)],
    ["Masked words", report.masked_words && change(report.masked_words)],
    ["Drift of the ranking", report.drift !== null && percent(report.drift)],
    ["Trained for", `${duration(report.seconds)} on ${report.device}`],
  ];
  const figure = ([name, value]) => value && h("div", null, h("dt", null, name), h("dd", null, value));
  return [
    h("p", { class: "muted" }, reason),
    read_deleted_documents && h("p", { class: "problem" }, "It learned from text that has since been deleted."),
    h("dl", { class: "figures" }, figures.map(figure)),
    curves(report.curve),
    h("small", null, `Id ${id}`),
  ];
}

// Follows a job to its end, with a progress bar.

import { Problem, call } from "../api.js";
import { fill, h } from "../dom.js";
import { duration, number } from "../format.js";
import { pause } from "../latest.js";
import { button } from "./forms.js";

const POLL_MILLISECONDS = 300;
const OUTAGES = ["unreachable", "database_unavailable"];

export function isActive(job) {
  return job.status === "queued" || job.status === "running";
}

export function progressBar(label, ...beside) {
  const row = h("div", { class: "row between" }, h("span", null, label), beside);
  return h("div", { class: "progress" }, row, h("progress", { "aria-label": "Progress" }));
}

/** The job's result, or null if it was canceled. The bar stands in `place` meanwhile. */
export async function follow(job, place, signal, onProgress = () => {}) {
  const label = h("span");
  fill(place, progressBar(label, button("Cancel", () => call("POST", `jobs/${job.id}/cancel`), "quiet")));
  const bar = place.querySelector("progress");
  try {
    while (isActive(job)) {
      fill(label, describe(job));
      if (job.progress?.total) Object.assign(bar, { max: job.progress.total, value: job.progress.done });
      else bar.removeAttribute("value");
      if (job.progress) onProgress(job.progress);
      job = await poll(job, label, signal);
    }
  } finally {
    label.closest(".progress").remove();
  }
  if (job.status === "failed") throw new Problem(job.error);
  return job.result;
}

/** A job outlasts a restart of the service, so following it does too. */
async function poll({ id }, label, signal) {
  for (;;) {
    await pause(POLL_MILLISECONDS, signal);
    try {
      return await call("GET", `jobs/${id}`, { signal });
    } catch (error) {
      if (!OUTAGES.includes(error.code)) throw error;
      fill(label, "Waiting for the service to answer again");
    }
  }
}

function describe({ kind, progress }) {
  if (!progress) return "Waiting for a worker";
  const { stage, done, total } = progress;
  const amount = kind === "adapt" ? duration : number;
  return `${stage[0].toUpperCase()}${stage.slice(1)} · ${amount(done)}${total ? ` of ${amount(total)}` : ""}`;
}

// The curves of a running adaptation. A job tells only its latest point, so the tab keeps those that it has seen.

import { fill } from "../dom.js";
import { curves } from "./curves.js";

/** Draws them in `place`, and returns the function that takes the job's progress. */
export function liveCurves(job, place) {
  const name = `worldlink-curves-${job.world}`;
  const kept = JSON.parse(sessionStorage.getItem(name));
  const points = kept?.job === job.id ? kept.points : [];
  fill(place, points.length > 0 && curves(points));
  return ({ stage, done, loss, masked_word_accuracy }) => {
    if (loss === undefined || loss === points.at(-1)?.loss) return;
    points.push({ stage, seconds: done, loss, masked_word_accuracy });
    sessionStorage.setItem(name, JSON.stringify({ job: job.id, points }));
    fill(place, curves(points));
  };
}

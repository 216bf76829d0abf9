// An adaptation's curves, with one colour for each of its stages.

import { h, svg } from "../dom.js";
import { duration, percent } from "../format.js";

const [WIDTH, HEIGHT] = [400, 160];
const PLOT = { left: 50, right: WIDTH - 10, top: 10, bottom: HEIGHT - 24 };
const COLOURS = 4;
const MEASURES = [
  { key: "loss", title: "Loss", format: (value) => value.toFixed(2) },
  { key: "masked_word_accuracy", title: "Masked-word accuracy", format: percent },
];

/** `points` have a stage, seconds, a loss, and perhaps a masked-word accuracy. */
export function curves(points) {
  const stages = [...new Set(points.map((point) => point.stage))];
  const colourOf = (stage) => `series-${stages.indexOf(stage) % COLOURS}`;
  const seconds = [points[0]?.seconds, points.at(-1)?.seconds];
  const charts = MEASURES.map((measure) => {
    const known = points.filter((point) => Number.isFinite(point[measure.key]));
    return known.length > 0 && chart(measure, known, seconds, colourOf);
  });
  const legend = stages.map((stage) => h("span", { class: `key ${colourOf(stage)}` }, stage));
  return h("div", null, h("div", { class: "pair" }, charts), h("p", { class: "legend" }, legend));
}

function chart({ key, title, format }, points, [first, last], colourOf) {
  const highest = Math.max(...points.map((point) => point[key])) || 1;
  const x = (value) => PLOT.left + ((value - first) / (last - first || 1)) * (PLOT.right - PLOT.left);
  const y = (value) => PLOT.bottom - (value / highest) * (PLOT.bottom - PLOT.top);
  const levels = [0, highest / 2, highest].map((value) => [
    svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) }),
    svg("text", { x: PLOT.left - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const times = [
    svg("text", { x: PLOT.left, y: HEIGHT - 6 }, duration(first)),
    svg("text", { x: PLOT.right, y: HEIGHT - 6, "text-anchor": "end" }, duration(last)),
  ];
  const lines = [...Map.groupBy(points, (point) => point.stage)].map(([stage, own]) => {
    const places = own.map((point) => [x(point.seconds), y(point[key])]);
    const [cx, cy] = places.at(-1);
    const line = svg("polyline", { points: places.join(" ") });
    return svg("g", { class: colourOf(stage) }, line, svg("circle", { cx, cy, r: 3 }));
  });
  const caption = `${title}: ${format(points.at(-1)[key])}`;
  const attributes = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": caption };
  return h("figure", { class: "chart" }, h("figcaption", null, caption), svg("svg", attributes, levels, times, lines));
}

// Numbers and dates, as a reader wants them.

/** Rounded down, so that nothing is shown as certain that is not. */
export function confidence(value) {
  return value < 0.01 ? "<1%" : `${Math.floor(value * 100)}%`;
}

export function percent(share) {
  return `${(share * 100).toFixed(1)}%`;
}

export function number(count) {
  return count.toLocaleString("en");
}

export function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function duration(seconds) {
  return seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

export function moment(timestamp) {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

// Shows the view that the address names: #/new, or #/worlds/NAME/VIEW.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { showError } from "./notices.js";
import { button } from "./parts/forms.js";
import { entitiesView } from "./views/entities.js";
import { linkView } from "./views/link.js";
import { modelsView } from "./views/models.js";
import { onboardingView } from "./views/onboarding.js";
import { reviewView } from "./views/review.js";
import { worldView } from "./views/world.js";

// A view takes its world and a signal that aborts when it is left, and returns its element.
const VIEWS = new Map([
  ["link", ["Link", linkView]],
  ["review", ["Review", reviewView]],
  ["entities", ["Entities", entitiesView]],
  ["models", ["Models", modelsView]],
  ["world", ["World", worldView]],
]);
const [main, tabs, picker] = ["main", "#tabs", "#worlds"].map((selector) => document.querySelector(selector));
let visit = new AbortController();

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  try {
    show(await call("GET", "worlds", { signal }), signal);
  } catch (error) {
    if (signal.aborted) return;
    fill(main, h("div", { class: "card empty" }, h("p", { role: "alert" }, error.message), button("Try again", route)));
  }
}

function show({ worlds }, signal) {
  const [, section, name, view] = location.hash.split("/");
  const world = worlds.find((one) => one.name === name);
  if (section === "new" || !worlds.length) {
    showHeader(worlds);
    fill(main, onboardingView(worlds, signal));
  } else if (world && VIEWS.has(view)) {
    showHeader(worlds, name, view);
    fill(main, VIEWS.get(view)[1](world, signal));
  } else {
    location.replace(`#/worlds/${(world ?? worlds[0]).name}/link`);
  }
}

function showHeader(worlds, name, view = "link") {
  const tab = ([key, [label]]) =>
    h("a", { href: `#/worlds/${name}/${key}`, "aria-current": key === view ? "page" : null }, label);
  document.title = name ? `${name} · worldlink` : "worldlink";
  fill(tabs, name && [...VIEWS].map(tab));
  fill(
    picker,
    !name && h("option", { disabled: true, selected: true }, "Open a world"),
    worlds.map((world) => h("option", { selected: world.name === name }, world.name)),
  );
  picker.hidden = !worlds.length;
  picker.onchange = () => (location.hash = `#/worlds/${picker.value}/${view}`);
}

// So a handler only awaits its calls, and whatever fails is shown.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showError(event.reason);
});
addEventListener("hashchange", route);
route();

// Type: a query in words, shown as it was understood and as the layouts made for it.

import { send } from "./api.js";
import { regionColour } from "./colours.js";
import { complete } from "./completion.js";
import { el, parts, swatch } from "./dom.js";
import { Latest } from "./latest.js";
import { fromServer, layoutPicture, regionName } from "./regions.js";
import { Results } from "./results.js";

// Half a word is not yet a mistake, so a problem shows only after a pause this long.
const PATIENCE_MS = 900;
// A model that takes any words would run its networks on every half word.
const TYPING_MS = { known: 80, any: 300 };

export function typeView(root, app) {
  const ui = parts(root);
  const { objects, attributes, relations, examples, any_words: anyWords } = app.about.index;
  const results = new Results(ui.results, app, "Photos appear as you type.");
  const latest = new Latest(ui.reading, showProblem);
  let timer = null;
  let shown = null;

  function reset() {
    shown = null;
    ui.reading.hidden = true;
    results.clear();
  }

  function showProblem(message) {
    reset();
    ui.problem.textContent = message.split("\n")[0]; // the rest lists the words, as the page does
  }

  function later(milliseconds, action) {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  }

  function understand(patience) {
    const text = ui.text.value.trim();
    clearTimeout(timer);
    if (!text) return reset();
    latest.run(
      (signal) => send("understand", { text }, signal),
      (reply) => {
        if (!reply.problem) show(text, reply);
        else if (ui.text.ariaExpanded !== "true") later(patience, () => showProblem(reply.problem));
      },
    );
  }

  function show(text, { understood, layouts }) {
    if (understood === shown) return;
    shown = understood;
    ui.reading.hidden = false;
    ui.understood.textContent = understood;
    ui.caption.hidden = ui.layouts.hidden = layouts.length === 0;
    ui.layouts.replaceChildren(
      ...layouts.map((layout, index) => thumbnail(layout.map(fromServer), index)),
    );
    const colours = new Map(
      layouts.flat().map((region) => [regionName(region), regionColour(region)]),
    );
    ui.legend.replaceChildren(
      ...[...colours].map(([name, colour]) => el("li", {}, swatch(colour), name)),
    );
    results.search(`Photos of “${understood}”`, (paging, signal) =>
      send("search/text", { text, ...paging }, signal),
    );
  }

  function thumbnail(regions, index) {
    const label = `Edit layout ${index + 1}: ${regions.map(regionName).join(", ")}`;
    const button = { "aria-label": label, title: label, onclick: () => app.editLayout(regions) };
    return el("button", button, layoutPicture(regions));
  }

  function ask() {
    shown = null;
    ui.problem.textContent = "";
    understand(0);
  }

  ui.text.addEventListener("input", () => {
    latest.cancel();
    ui.problem.textContent = "";
    later(TYPING_MS[anyWords ? "any" : "known"], () => understand(PATIENCE_MS));
  });
  ui.form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask();
  });

  const kinds = { object: objects, attribute: attributes, relation: relations };
  const known = Object.entries(kinds).filter(([, names]) => names.length);
  const joining = ["a", "an", "and", "the"].map((word) => [word, ""]);
  const words = known.flatMap(([kind, names]) => names.map((name) => [name, kind]));
  if (!anyWords) complete(ui.text, new Map([...joining, ...words]));
  ui.words.parentElement.hidden = anyWords;
  ui.words.append(
    ...known.flatMap(([kind, names]) => [
      el("dt", {}, `${kind}s`),
      el("dd", {}, names.toSorted().join(", ")),
    ]),
  );
  for (const example of examples.length ? examples : objects.slice(0, 4)) {
    const onclick = () => {
      ui.text.value = example;
      ask();
    };
    ui.examples.append(el("button", { class: "chip", onclick }, example));
  }
  return {};
}

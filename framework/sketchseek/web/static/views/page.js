// The whole page, as a function of the state.

/** @import { Child } from "../dom.js" */
/** @import { Page, State, View } from "../state/state.js" */
/** @import { Icon } from "./controls.js" */

import { h } from "../dom.js";
import { addressOf } from "../state/address.js";
import { FORMS } from "../state/state.js";
import { counted, numeral, sentence } from "../words.js";
import { collectView } from "./collect.js";
import { composeView } from "./compose.js";
import { alertLine, icon } from "./controls.js";
import { drawView } from "./draw.js";
import { exampleView } from "./example.js";
import { collectSetup, formNotTaken, indexSetup } from "./setup.js";
import { typeView } from "./type.js";

/** @type {Record<View, { symbol: Icon, content: (page: Page) => Child }>} */
const VIEWS = {
  draw: { symbol: "pen", content: drawView },
  compose: { symbol: "layout", content: composeView },
  type: { symbol: "words", content: typeView },
  example: { symbol: "photo", content: exampleView },
  collect: { symbol: "stack", content: collectView },
};

/** @param {State} state */
export function wholePage(state) {
  const page = { ...state, ...state.gesture?.preview, isDragging: state.gesture !== null };
  const { view } = state;
  return [
    masthead(state),
    h(
      "main",
      {},
      alertLine(state.outage),
      h(
        "section",
        { key: view, class: `view ${view}`, "aria-label": sentence(view) },
        obstacle(state) ?? VIEWS[view].content(page),
      ),
    ),
  ];
}

/** What to show in place of a view that cannot work here. @param {State} state */
function obstacle({ view, about: { index, collects } }) {
  if (view === "collect") return collects ? null : collectSetup();
  if (view === "draw") return null;
  if (!index) return indexSetup();
  return index.forms.includes(FORMS[view]) ? null : formNotTaken(FORMS[view], index.forms);
}

/** @param {State} state */
function masthead(state) {
  const links = /** @type {View[]} */ (Object.keys(VIEWS)).map((view) => {
    const href = addressOf({ ...state, view, shown: 0, viewed: null });
    const props = { href, "aria-current": view === state.view ? "page" : null };
    return h("a", props, icon(VIEWS[view].symbol), sentence(view));
  });
  return h(
    "header",
    { class: "masthead" },
    h("h1", {}, h("img", { src: "logo.svg", alt: "", width: 28, height: 28 }), "sketchseek"),
    h("nav", { "aria-label": "Views" }, links),
    h("p", { class: "status" }, indexStatus(state), h("a", { href: "api.html" }, "API")),
  );
}

/** @param {State} state */
function indexStatus({ status: { photos, building }, about }) {
  if (photos === null) return counted(about.categories.length, "category", "categories");
  const count = h("span", {}, counted(photos, "photo"));
  if (!building) return count;
  const { done, total, seconds_left: seconds } = building;
  const left = seconds === null ? "" : `, ${roughly(seconds)} left`;
  return [
    h("progress", { max: total, value: done, "aria-label": "Indexing" }),
    h("span", {}, `Indexing ${numeral(done)} of ${numeral(total)}${left}`),
    count,
  ];
}

/** @param {number} seconds */
function roughly(seconds) {
  const minutes = Math.ceil(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
}

// Which photos are searched, and their order.

/** @import { FieldEvent, Props } from "../dom.js" */
/** @import { Page, State } from "../state/state.js" */

import { h } from "../dom.js";
import { foldersLike } from "../server/questions.js";
import { NO_FILTERS } from "../state/state.js";
import { state, update } from "../state/store.js";
import { splitPath } from "../words.js";
import { button, icon, menu, textField } from "./controls.js";

const ORDERS = [
  ["", "Best first"],
  ["date", "Newest first"],
];

/** @param {Partial<State["filters"]>} changes */
export const filter = (changes) => update({ filters: { ...state.filters, ...changes } });

/** @param {Page} page */
export function filterButton({ showsFilters }) {
  return button([icon("filter"), "Filters"], () => update({ showsFilters: !showsFilters }), {
    "aria-expanded": showsFilters,
  });
}

/** The fields, or while they are folded away, the filters that are on. @param {Page} page */
export function filterRow(page) {
  return page.showsFilters ? fields(page) : summary(page.filters);
}

/** @param {State["filters"]} filters */
function summary({ within, after, before, sort }) {
  const labels = {
    within: within && `In ${splitPath(within).name || within}`,
    after: after && `From ${after}`,
    before: before && `Before ${before}`,
    sort: sort && "Newest first",
  };
  const chips = Object.entries(labels).map(
    ([name, label]) =>
      label &&
      button([label, icon("close")], () => filter({ [name]: "" }), {
        class: "chip on",
        "aria-label": `Remove the filter ${label}`,
      }),
  );
  return chips.some(Boolean) && h("div", { class: "chips" }, chips);
}

/** @param {Page} page */
function fields(page) {
  const { filters, folderTyped } = page;
  const folders = foldersLike(page, folderTyped).value?.folders ?? [];
  /** @param {string} label @param {keyof typeof filters} name @param {Props} props */
  const field = (label, name, props) =>
    h(
      "label",
      {},
      label,
      textField(filters[name], (value) => filter({ [name]: value }), props),
    );
  const isOn = Object.values(filters).some(Boolean);
  return h(
    "div",
    { class: "filters", role: "group", "aria-label": "Filters" },
    field("Folder", "within", {
      placeholder: "Any",
      list: "folders",
      oninput: (/** @type {FieldEvent} */ event) =>
        update({ folderTyped: event.currentTarget.value }),
    }),
    field("From", "after", { placeholder: "2019" }),
    field("Before", "before", { placeholder: "2020-06-30" }),
    menu("Order", ORDERS, filters.sort, (sort) => filter({ sort })),
    button("Reset", isOn && (() => filter(NO_FILTERS))),
    h(
      "datalist",
      { id: "folders" },
      folders.map((value) => h("option", { value })),
    ),
  );
}

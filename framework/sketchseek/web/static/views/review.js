// A category's drawings at a glance. A click sets one aside or brings it back; none is deleted.

/** @import { Collection, SavedDrawing } from "../server/replies.js" */
/** @import { Page } from "../state/state.js" */

import { onStage, remembered, VIEW_BOX } from "../canvas/geometry.js";
import { inkPaths } from "../canvas/ink.js";
import { h } from "../dom.js";
import { causeOf, send } from "../server/api.js";
import { savedDrawings } from "../server/questions.js";
import { newKey, PAGE_SIZE } from "../state/state.js";
import { update } from "../state/store.js";
import { counted } from "../words.js";
import { button, commands, failure } from "./controls.js";

const placedStrokes = remembered(onStage);

/** @param {Page} page @param {Collection} collected */
export function review(page, { folder, counts, started, command }) {
  const total = started.reduce((sum, name) => sum + counts[name], 0);
  const category = started.find((name) => name === page.review.category) ?? started[0];
  const chips = started.map((name) =>
    button(
      [`${name} `, h("small", {}, `${counts[name]}`)],
      () => update({ review: { category: name, shown: PAGE_SIZE } }),
      { key: name, class: "chip", "aria-pressed": name === category },
    ),
  );
  const advice = started.length ? " Click a wrong one to set it aside." : "";
  const isEnough = started.filter((name) => counts[name] > 0).length > 1;
  return h(
    "div",
    { class: "answer" },
    h(
      "section",
      { class: "stack", "aria-label": "Review" },
      h(
        "div",
        {},
        h("h2", {}, "Review"),
        h("p", { class: "hint" }, `${counted(total, "drawing")} kept in ${folder}.${advice}`),
      ),
      h("div", { class: "chips", role: "group", "aria-label": "Category to review" }, chips),
      category ? grid(page, category) : h("p", { class: "empty" }, "Saved drawings appear here."),
    ),
    h(
      "section",
      { class: "stack", "aria-label": "Training" },
      h("h2", {}, "Train on them"),
      !isEnough && h("p", { class: "hint" }, "Training needs drawings of two categories or more."),
      commands(command, "sketchseek serve --recognizer mine.model"),
    ),
  );
}

/** @param {Page} page @param {string} category */
function grid(page, category) {
  const { value, error, busy } = savedDrawings(page, category);
  if (!value) return failure(error);
  const more = () => update({ review: { category, shown: page.review.shown + PAGE_SIZE } });
  return [
    h(
      "ul",
      { class: "drawings", "aria-busy": busy },
      value.drawings.map((drawing, index) => tile(value.category, drawing, index + 1)),
    ),
    value.drawings.length < value.total && button("Show more", more, { class: "more" }),
  ];
}

/** @param {string} category @param {SavedDrawing} drawing @param {number} number */
function tile(category, { id, strokes, set_aside: isAside }, number) {
  async function toggle() {
    const verdict = { category, set_aside: !isAside };
    const problem = await send(`collection/drawings/${id}`, verdict, undefined, "PUT").then(
      () => "",
      causeOf,
    );
    update({ problem, collected: newKey() });
  }
  const picture = strokes
    ? h("svg", { viewBox: VIEW_BOX }, inkPaths(placedStrokes(strokes)))
    : "Damaged file";
  const content = [picture, isAside && h("span", { class: "badge" }, "Set aside")];
  const state = { "aria-pressed": isAside, "aria-label": `Set aside ${category} ${number}` };
  return h("li", { key: id }, button(content, toggle, { class: "drawing", ...state }));
}

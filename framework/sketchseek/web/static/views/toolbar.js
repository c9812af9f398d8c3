// The tools of a stage, with undo, redo and clear.

/** @import { Page, Work } from "../state/state.js" */
/** @import { Icon } from "./controls.js" */

import { h } from "../dom.js";
import { BLANK, travelled } from "../state/state.js";
import { state, update } from "../state/store.js";
import { sentence } from "../words.js";
import { button, icon, iconButton } from "./controls.js";

/** @param {Work} work @param {string} tool */
export const withTool = (work, tool) => ({ tools: { ...state.tools, [work]: tool } });

/** @param {Work} work @param {"past" | "future"} towards */
export const travel = (work, towards) => update(travelled(state, work, towards), "editing");

/** @param {Page} page @param {Work} work @param {Icon[]} tools @param {boolean} canClear */
export function toolbar(page, work, tools, canClear) {
  const { past, future } = page.histories[work];
  // With nothing selected, Sketch starts a new object.
  const choose = (/** @type {string} */ tool) =>
    update({ ...withTool(work, tool), ...(tool === "sketch" && { selected: null }) });
  const clear = () => update({ [work]: BLANK[work] });
  return h(
    "div",
    { class: "row toolbar" },
    h(
      "div",
      { class: "segments", role: "group", "aria-label": "Tool" },
      tools.map((tool) =>
        button([icon(tool), sentence(tool)], () => choose(tool), {
          "aria-pressed": tool === page.tools[work],
        }),
      ),
    ),
    h(
      "div",
      { class: "steps" },
      iconButton("undo", "Undo", past.length > 0 && (() => travel(work, "past"))),
      iconButton("redo", "Redo", future.length > 0 && (() => travel(work, "future"))),
      iconButton("bin", "Clear", canClear && clear),
    ),
  );
}

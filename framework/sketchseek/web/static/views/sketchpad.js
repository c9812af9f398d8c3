// A canvas of strokes, for Draw and Collect.

/** @import { Stroke } from "../canvas/geometry.js" */
/** @import { Gesture } from "../canvas/gestures.js" */
/** @import { Page, State } from "../state/state.js" */

import { densified, distance } from "../canvas/geometry.js";
import { stage } from "../canvas/gestures.js";
import { inkPaths } from "../canvas/ink.js";
import { toolbar } from "./toolbar.js";

const ERASER_REACH = 0.02;

/**
 * @param {Page} page @param {"drawing" | "sheet"} work @param {string} invitation
 * @param {(state: State, strokes: Stroke[]) => Partial<State>} withStrokes
 */
export function sketchpad(page, work, invitation, withStrokes) {
  const { strokes } = page[work];
  const isLocked = work === "sheet" && page.isSaving;
  /** @param {State} state @returns {Gesture} */
  function gestureAt(state) {
    const before = state[work].strokes;
    if (isLocked) return { preview: () => ({}), end: () => ({}) };
    if (state.tools[work] === "erase") return erasing(before, (left) => withStrokes(state, left));
    return {
      preview: (trail) => ({ trail }),
      end: (points) => withStrokes(state, [...before, points]),
    };
  }
  return [
    toolbar(page, work, ["pen", "erase"], strokes.length > 0 && !isLocked),
    stage(
      page,
      {
        label: "Drawing canvas",
        tool: page.tools[work],
        invitation: strokes.length === 0 && !page.isDragging && invitation,
        gestureAt,
      },
      inkPaths(page.trail ? [...strokes, page.trail] : strokes),
    ),
  ];
}

/** @param {Stroke[]} strokes @param {(strokes: Stroke[]) => Partial<State>} leaving @returns {Gesture} */
function erasing(strokes, leaving) {
  let spared = strokes.map((stroke) => ({ stroke, dots: densified(stroke, ERASER_REACH) }));
  let seen = 1;
  /** @param {Stroke} points */
  function sweep(points) {
    const swept = densified(points.slice(seen - 1), ERASER_REACH);
    spared = spared.filter(
      ({ dots }) => !dots.some((dot) => swept.some((one) => distance(one, dot) < ERASER_REACH)),
    );
    seen = points.length;
    return spared.length < strokes.length ? leaving(spared.map(({ stroke }) => stroke)) : {};
  }
  return { preview: sweep, end: sweep };
}

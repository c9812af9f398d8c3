// Compose: a layout of labelled regions, with results that follow it (Siddiquie 2014, Fig. 1).

/** @import { Region } from "../canvas/regions.js" */
/** @import { Page } from "../state/state.js" */

import { BRUSH_RADIUS } from "../canvas/brush.js";
import { regionColour } from "../canvas/colours.js";
import {
  ARROWS,
  clamp,
  corners,
  onGrid,
  pathData,
  SIDE,
  SMALLEST,
  shifted,
} from "../canvas/geometry.js";
import { stage } from "../canvas/gestures.js";
import { inkPaths } from "../canvas/ink.js";
import { layoutGesture, selection, without, withRegion } from "../canvas/layout-edits.js";
import { placed } from "../canvas/regions.js";
import { regionLabels, regionShape } from "../canvas/shapes.js";
import { focusSoon, h } from "../dom.js";
import { named } from "../server/questions.js";
import { state, update } from "../state/store.js";
import { thingName } from "../words.js";
import { alertLine, button } from "./controls.js";
import { palette } from "./palette.js";
import { regionList } from "./region-list.js";
import { results } from "./results.js";
import { searchBox } from "./search-box.js";
import { toolbar } from "./toolbar.js";

const KEY_STEP = 0.02;
/** @type {Record<string, string>} */
const HINTS = {
  box: "Pick an object, and drag out a box for it.",
  paint: "Pick an object, and paint it. A loop is filled in.",
  sketch: "Draw an object in its place, in as many strokes as it takes.",
  move: "Drag a region or its corners. Arrow keys move it; with Shift they resize it.",
};

/** @param {Page} page */
export function composeView(page) {
  const tool = page.tools.layout;
  const isSketching = tool === "sketch" && selection(page)?.strokes;
  return [
    palette(page),
    h(
      "div",
      { class: "bench" },
      toolbar(page, "layout", ["box", "paint", "sketch", "move"], page.layout.length > 0),
      layoutStage(page),
      h(
        "div",
        { class: "row" },
        h("p", { class: "hint spacer", "aria-live": "polite" }, HINTS[tool]),
        isSketching &&
          button("Next object", () => update({ selected: null }), { class: "primary" }),
      ),
      alertLine(page.problem),
      regionList(page),
    ),
    h(
      "div",
      { class: "answer" },
      searchBox(page, "Add words, such as “at night”"),
      results(page, "Photos follow the layout as you make it."),
    ),
  ];
}

/** @param {Page} page */
function layoutStage(page) {
  const { layout, trail, brush } = page;
  const [tool, box] = [page.tools.layout, selection(page)?.box];
  const things = layout.map((region) => ({ ...region, object: named(region).object || "sketch" }));
  const paint = {
    class: "paint",
    stroke: regionColour({ ...brush, attributes: [brush.attribute] }),
    "stroke-width": 2 * BRUSH_RADIUS * SIDE,
  };
  // Only Move has handles, so that a new box can start at any point.
  const handles = (box && tool === "move" ? corners(box) : []).map(([x, y], corner) =>
    h("circle", { class: "handle", cx: x * SIDE, cy: y * SIDE, r: 11, "data-corner": corner }),
  );
  const invitation =
    layout.length === 0 && !page.isDragging && "Put things where they are in the photo";
  return stage(
    page,
    { label: "Layout", tool, invitation, gestureAt: layoutGesture, onKey },
    layout.map((region, index) => editableShape(region, things[index])),
    trail && (tool === "paint" ? h("path", { ...paint, d: pathData(trail) }) : inkPaths([trail])),
    regionLabels(layout, things.map(thingName)),
    box && h("path", { class: "frame", d: `${pathData(corners(box))}Z` }),
    handles,
  );
}

/** @param {Region} region @param {Region} thing The same, with its name. */
function editableShape(region, thing) {
  const [x0, y0, x1, y1] = region.box.map((value) => Math.round(100 * value));
  return regionShape(region, thing.object, {
    key: region.id,
    id: `region-${region.id}`,
    tabindex: 0,
    role: "button",
    "aria-label": `${thingName(thing)}, ${x0} to ${x1}% across, ${y0} to ${y1}% down`,
    onfocus: () => update({ selected: region.id }),
  });
}

/** Keys that act on the selected region, wherever the focus is on the stage. @param {KeyboardEvent} event */
function onKey(event) {
  const region = selection(state);
  if (!region || state.gesture) return;
  const isPen = event.target === event.currentTarget && state.tools.layout !== "move";
  if (Object.hasOwn(ARROWS, event.key) && !isPen) {
    const [dx, dy] = ARROWS[event.key].map((sign) => sign * KEY_STEP);
    const [x0, y0, x1, y1] = region.box;
    const resized = onGrid([x0, y0, clamp(x1 + dx, x0 + SMALLEST), clamp(y1 + dy, y0 + SMALLEST)]);
    const box = event.shiftKey ? resized : shifted(region.box, dx, dy);
    if (`${box}` !== `${region.box}`) update(withRegion(state, placed(region, box)), "editing");
  } else if (event.key === "Delete" || event.key === "Backspace") {
    update(without(state, region), "editing");
    focusSoon("stage");
  } else if (event.key === "Escape") update({ selected: null });
  else return;
  event.preventDefault();
}

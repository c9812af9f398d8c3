// What can be done to a layout, each as changes to the state.

/** @import { State } from "../state/state.js" */
/** @import { Box, Stroke } from "./geometry.js" */
/** @import { Begin, Gesture } from "./gestures.js" */
/** @import { Region } from "./regions.js" */

import { newKey } from "../state/state.js";
import { paintedArea } from "./brush.js";
import {
  boxAround,
  clamp,
  corners,
  distance,
  ends,
  shifted,
  snapped,
  untimed,
} from "./geometry.js";
import { inkOf, placed, uncovered } from "./regions.js";

// A drag shorter than this is a click.
const SLIP = 0.015;

/** @param {State} state */
export const selection = ({ layout, selected }) => layout.find(({ id }) => id === selected);

/** Put a region in the place of the one with its id, or else on top. @param {State} state @param {Region} region */
export function withRegion({ layout }, region) {
  const at = layout.findIndex(({ id }) => id === region.id);
  return {
    layout: uncovered(at < 0 ? [...layout, region] : layout.with(at, region)),
    selected: region.id,
  };
}

/** A new region of the brush's object. @param {State} state @param {{ box: Box, polygon?: Stroke }} shape */
export function withBrushed(state, shape, id = newKey()) {
  const { object, attribute } = state.brush;
  const region = { id, object, attributes: attribute ? [attribute] : [], ...shape };
  return { ...withRegion(state, region), brush: { ...state.brush, isUsed: true } };
}

/** @param {State} state @param {Region} region */
export const without = ({ layout }, region) => ({
  layout: layout.filter(({ id }) => id !== region.id),
});

/** @param {State} state @param {Region} region @param {number} steps */
export function restacked(state, region, steps) {
  const target = clamp(state.layout.indexOf(region) + steps, 0, state.layout.length - 1);
  return { layout: without(state, region).layout.toSpliced(target, 0, region) };
}

/** @type {Begin} */
export function layoutGesture(state, target) {
  const [tool, selected] = [state.tools.layout, selection(state)];
  const corner = target.getAttribute("data-corner");
  const under = state.layout.find(({ id }) => target.closest(".region")?.id === `region-${id}`);
  if (tool === "sketch") return trailing((points) => sketched(state, untimed(points)));
  if (tool === "paint") return trailing((points) => painted(state, untimed(points)));
  if (tool === "box") {
    const id = newKey();
    const boxed = (/** @type {Stroke} */ ends) =>
      withBrushed(state, { box: boxAround(ends.map(snapped)) }, id);
    return dragging(under, boxed);
  }
  if (selected && corner) {
    const anchor = corners(selected.box)[(Number(corner) + 2) % 4];
    return dragging(selected, ([, to]) =>
      withRegion(state, placed(selected, boxAround([anchor, snapped(to)]))),
    );
  }
  return dragging(under, ([[x0, y0], [x1, y1]]) =>
    under ? withRegion(state, placed(under, shifted(under.box, x1 - x0, y1 - y0))) : {},
  );
}

/** @param {Gesture["end"]} end @returns {Gesture} */
const trailing = (end) => ({ preview: (trail) => ({ trail }), end });

/** @param {Region | undefined} clicked @param {Gesture["end"]} fromEnds @returns {Gesture} */
function dragging(clicked, fromEnds) {
  const end = (/** @type {Stroke} */ points) =>
    points.some((point) => distance(point, points[0]) >= SLIP)
      ? fromEnds(ends(points))
      : { selected: clicked?.id ?? null };
  return { preview: end, end };
}

/** @param {State} state @param {Stroke} points */
function painted(state, points) {
  const polygon = paintedArea(points);
  return withBrushed(state, { polygon, box: boxAround(polygon) });
}

/** A stroke joins the selected sketch, however far from it. @param {State} state @param {Stroke} stroke */
function sketched(state, stroke) {
  const selected = selection(state);
  const region = selected?.strokes
    ? selected
    : { id: newKey(), object: "", attributes: [], box: [] };
  const strokes = [...inkOf(region), stroke];
  return withRegion(state, { ...region, strokes, box: boxAround(strokes.flat()) });
}

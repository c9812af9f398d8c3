// The regions of a layout, and which of them can be seen.

/** @import { SeenRegion } from "../server/replies.js" */
/** @import { Box, Point, Stroke } from "./geometry.js" */

import { newKey } from "../state/state.js";
import { boxAround, corners, distance, encloses, onGrid, refit, remembered } from "./geometry.js";

/**
 * @typedef {object} Region
 * @property {string} id
 * @property {string} object Empty for a sketch that the user has not named.
 * @property {string[]} attributes
 * @property {Box} box
 * @property {Stroke} [polygon]
 * @property {Stroke[]} [strokes] As they were drawn, so that moving a sketch cannot rename it.
 */

// A region with less than this share of it in sight is hidden.
const IN_SIGHT = 0.1;
const SAMPLES = Array.from({ length: 9 }, (_, n) => (n + 0.5) / 9);

/** @param {SeenRegion} seen @returns {Region} */
export function fromServer({ object, attributes, box, polygon }) {
  const outline = polygon?.map(onGrid);
  const around = boxAround(outline ?? corners(box));
  return { id: newKey(), object, attributes, polygon: outline, box: around };
}

/** @param {Region} region */
export const outlineOf = ({ polygon, box }) => polygon ?? corners(box);

/** A sketch's strokes where its region is now. */
export const inkOf = remembered((/** @type {Region} */ { strokes = [], box }) => {
  const drawn = boxAround(strokes.flat());
  return strokes.map((stroke) => refit(stroke, drawn, box));
});

/** @param {Region} region @param {Box} box @returns {Region} */
export function placed(region, box) {
  return { ...region, box, polygon: region.polygon && refit(region.polygon, region.box, box) };
}

/** Points spread over a region's box, and those of them that are in the region. */
const samplesOf = remembered((/** @type {Region} */ region) => {
  const [x0, y0, x1, y1] = region.box;
  const all = SAMPLES.flatMap((v) => SAMPLES.map((u) => [x0 + u * (x1 - x0), y0 + v * (y1 - y0)]));
  const own = all.filter((point) => encloses(outlineOf(region), point));
  return { all, own, area: ((x1 - x0) * (y1 - y0) * own.length) / all.length };
});

/** For each region of a layout, whether it is hidden, and the point that is deepest in sight. */
export const sights = remembered((/** @type {Region[]} */ layout) =>
  layout.map((region, index) => {
    const { all, own } = samplesOf(region);
    const above = layout.slice(index + 1).map(outlineOf);
    const seen = own.filter((point) => !above.some((outline) => encloses(outline, point)));
    const unseen = all.filter((point) => !seen.includes(point));
    return {
      isHidden: seen.length < IN_SIGHT * own.length,
      middle: deepest(seen, unseen, region.box),
    };
  }),
);

/** @param {Point[]} inside @param {Point[]} outside @param {Box} box @returns {Point | undefined} */
function deepest(inside, outside, [x0, y0, x1, y1]) {
  const depths = inside.map(([x, y]) => {
    const gaps = outside.map((other) => distance([x, y], other));
    const depth = Math.min(x - x0, x1 - x, y - y0, y1 - y, ...gaps);
    return depth - 0.01 * distance([x, y], [(x0 + x1) / 2, (y0 + y1) / 2]); // ties go to the centre
  });
  return inside[depths.indexOf(Math.max(...depths))];
}

/**
 * Bring each hidden region to the front, unless that would hide another.
 * Whoever paints a road over a car still means the car.
 * @param {Region[]} layout
 */
export function uncovered(layout) {
  const hiddenIn = (/** @type {Region[]} */ regions) =>
    regions.filter((_, index) => sights(regions)[index].isHidden);
  const largestFirst = hiddenIn(layout).sort((a, b) => samplesOf(b).area - samplesOf(a).area);
  return largestFirst.reduce((regions, region) => {
    const raised = [...regions.filter((other) => other !== region), region];
    return hiddenIn(raised).length < hiddenIn(regions).length ? raised : regions;
  }, layout);
}

// Places on a stage, from 0 to 1 from the top left.

/**
 * @typedef {number[]} Point `[x, y]`, and in Collect also the time in milliseconds.
 * @typedef {Point[]} Stroke
 * @typedef {number[]} Box `[x0, y0, x1, y1]`
 */

/** The side of a stage in SVG units. */
export const SIDE = 800;
export const VIEW_BOX = `0 0 ${SIDE} ${SIDE}`;
/** The state holds only multiples of 1 / GRID, so that an address can hold it exactly. */
export const GRID = 1000;
export const SMALLEST = 0.04;
/** @type {Record<string, Point>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** @param {number} value */
export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);
/** @param {number[]} values */
export const onGrid = (values) => values.map((value) => Math.round(clamp(value) * GRID) / GRID);
/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @param {Point} a @param {Point} b @param {number} share */
export const between = (a, b, share) => [0, 1].map((axis) => a[axis] + (b[axis] - a[axis]) * share);
/** @param {Stroke} points */
export const ends = (points) => [points[0], points[points.length - 1]];
/** @param {Stroke} points */
export const untimed = (points) => points.map(([x, y]) => [x, y]);
/** @param {Box} box */
export const corners = ([x0, y0, x1, y1]) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

/** A point that is nearly on an edge of the stage, put on it. @param {Point} point */
export const snapped = ([x, y]) =>
  [x, y].map((value) => (Math.abs(value - 0.5) > 0.475 ? Math.round(value) : value));

/** The box around points, grown where it would be too thin to hold on to. @param {Point[]} points */
export function boxAround(points) {
  const [[x0, x1], [y0, y1]] = [0, 1].map((axis) => {
    const low = points.reduce((least, point) => Math.min(least, point[axis]), 1);
    const high = points.reduce((most, point) => Math.max(most, point[axis]), 0);
    const size = Math.max(high - low, SMALLEST);
    const start = clamp((low + high - size) / 2, 0, 1 - size);
    return [start, start + size];
  });
  return onGrid([x0, y0, x1, y1]);
}

/** Carry points from one box to the same places in another.
 * @param {Stroke} points @param {Box} from @param {Box} to
 */
export function refit(points, from, to) {
  const carry = (/** @type {number} */ value, /** @type {number} */ axis) =>
    to[axis] + ((value - from[axis]) / (from[axis + 2] - from[axis])) * (to[axis + 2] - to[axis]);
  return points.map(([x, y]) => onGrid([carry(x, 0), carry(y, 1)]));
}

/** @param {Box} box @param {number} dx @param {number} dy */
export function shifted([x0, y0, x1, y1], dx, dy) {
  const [across, down] = [clamp(dx, -x0, 1 - x1), clamp(dy, -y0, 1 - y1)];
  return onGrid([x0 + across, y0 + down, x1 + across, y1 + down]);
}

/** Whether a point is inside a polygon, by the even-odd rule. @param {Stroke} ring @param {Point} point */
export function encloses(ring, [x, y]) {
  const crossed = ring.filter(([x1, y1], n) => {
    const [x0, y0] = ring[(n || ring.length) - 1];
    return y0 > y !== y1 > y && x < x0 + ((y - y0) / (y1 - y0)) * (x1 - x0);
  });
  return crossed.length % 2 === 1;
}

/** A line's points, with more put in so that none is over `step` from the next.
 * @param {Stroke} points @param {number} step
 */
export function densified(points, step) {
  return points.flatMap((point, index) => {
    const before = points[index - 1] ?? point;
    const count = Math.ceil(distance(before, point) / step) || 1;
    return Array.from({ length: count }, (_, n) => between(before, point, (n + 1) / count));
  });
}

/** Strokes that the server centred on 0, placed on a stage with a margin. @param {Stroke[]} strokes */
export function onStage(strokes) {
  return strokes.map((stroke) => refit(stroke, [-0.6, -0.6, 0.6, 0.6], [0, 0, 1, 1]));
}

/**
 * A function that works once for each object. Nothing in the state is ever changed in place.
 * @template {object} A @template R @param {(argument: A) => R} compute @returns {typeof compute}
 */
export function remembered(compute) {
  const known = new WeakMap();
  return (argument) => {
    if (!known.has(argument)) known.set(argument, compute(argument));
    return known.get(argument);
  };
}

/** SVG path data. The first point comes twice, so that a tap shows as a dot. */
export const pathData = remembered((/** @type {Stroke} */ points) => {
  const pairs = points.map(([x, y]) => `${+(x * SIDE).toFixed(1)} ${+(y * SIDE).toFixed(1)}`);
  return `M${pairs[0]}L${pairs.join(" ")}`;
});

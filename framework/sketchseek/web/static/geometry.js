// Points are [x, y] and boxes are [x0, y0, x1, y1], from 0 to 1. A point may also carry a time.

/** The side of a stage in SVG units. */
export const SIDE = 800;
export const WHOLE = [0, 0, 1, 1];
export const SMALLEST = 0.04;
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const between = (a, b, share) => [0, 1].map((axis) => a[axis] + (b[axis] - a[axis]) * share);
export const corners = ([x0, y0, x1, y1]) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

/** A point that is nearly on an edge of the stage, put on it. */
export const snapped = ([x, y]) =>
  [x, y].map((value) => (Math.abs(value - 0.5) > 0.475 ? Math.round(value) : value));

/** The box around points, grown where it would be too thin to hold on to. */
export function boxAround(points) {
  const [[x0, x1], [y0, y1]] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const size = Math.max(high - low, SMALLEST);
    const start = clamp((low + high - size) / 2, 0, 1 - size);
    return [start, start + size];
  });
  return [x0, y0, x1, y1];
}

/** Carry points from one box to the same places in another. */
export function refit(points, from, to) {
  const carry = (value, axis) =>
    to[axis] + ((value - from[axis]) / (from[axis + 2] - from[axis])) * (to[axis + 2] - to[axis]);
  return points.map(([x, y]) => [carry(x, 0), carry(y, 1)]);
}

export function shifted([x0, y0, x1, y1], dx, dy) {
  const [across, down] = [clamp(dx, -x0, 1 - x1), clamp(dy, -y0, 1 - y1)];
  return [x0 + across, y0 + down, x1 + across, y1 + down];
}

export function gapBetween(a, b) {
  return Math.hypot(
    ...[0, 1].map((axis) => Math.max(a[axis] - b[axis + 2], b[axis] - a[axis + 2], 0)),
  );
}

/** A line's points, with more put in so that none is over `step` from the next. */
export function densified(points, step) {
  return points.flatMap((point, index) => {
    const before = points[index - 1] ?? point;
    const count = Math.ceil(distance(before, point) / step) || 1;
    return Array.from({ length: count }, (_, n) => between(before, point, (n + 1) / count));
  });
}

/** SVG path data. The first point comes twice, so that a tap shows as a dot. */
export function pathData(points) {
  const pairs = points.map(([x, y]) => `${+(x * SIDE).toFixed(1)} ${+(y * SIDE).toFixed(1)}`);
  return `M${pairs[0]}L${pairs.join(" ")}`;
}

/** Strokes that the server centred on 0, placed on a stage with a margin. */
export function onStage(strokes) {
  return strokes.map((stroke) => refit(stroke, [-0.6, -0.6, 0.6, 0.6], WHOLE));
}

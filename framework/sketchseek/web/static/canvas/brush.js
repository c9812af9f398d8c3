// The area that a brush stroke covers, as a polygon. A loop is filled in.

/** @import { Stroke } from "./geometry.js" */

import { between, densified, distance, onGrid } from "./geometry.js";

export const BRUSH_RADIUS = 0.06;
const CELLS = 100;
const SMOOTHING = 8;

/** @param {Stroke} points */
export function paintedArea(points) {
  const dabs = densified(points, 1 / CELLS);
  /** @param {number} x @param {number} y */
  const isPainted = (x, y) => {
    const centre = [(x + 0.5) / CELLS, (y + 0.5) / CELLS];
    const isOnStage = centre.every((value) => value > 0 && value < 1);
    return isOnStage && dabs.some((dab) => distance(dab, centre) <= BRUSH_RADIUS);
  };
  const leftmost = dabs.reduce((best, dab) => (dab[0] < best[0] ? dab : best));
  let [x, y] = leftmost.map((value) => Math.min(Math.floor(value * CELLS), CELLS - 1));
  while (isPainted(x - 1, y)) x -= 1;
  const steps = border(isPainted, x, y + 1).map((corner) => corner.map((value) => value / CELLS));
  return Array.from({ length: SMOOTHING })
    .reduce(smoothed, steps)
    .filter((_, index) => index % 2 === 0)
    .map(onGrid);
}

/**
 * Walk clockwise round the paint, from the bottom left corner of a cell on its left edge.
 * @param {(x: number, y: number) => boolean} isPainted @param {number} startX @param {number} startY
 */
function border(isPainted, startX, startY) {
  const visited = [];
  let [x, y, dx, dy] = [startX, startY, 0, -1];
  do {
    visited.push([x, y]);
    [x, y] = [x + dx, y + dy];
    const isPaintedAhead = (/** @type {number} */ side) =>
      isPainted(x + (dx - side * dy - 1) / 2, y + (dy + side * dx - 1) / 2);
    if (isPaintedAhead(-1)) [dx, dy] = [dy, -dx];
    else if (!isPaintedAhead(1)) [dx, dy] = [-dy, dx];
  } while (x !== startX || y !== startY);
  return visited;
}

/** @param {Stroke} ring */
function smoothed(ring) {
  return ring.map((point, index) => {
    const neighbours = between(
      ring[(index || ring.length) - 1],
      ring[(index + 1) % ring.length],
      0.5,
    );
    return between(point, neighbours, 2 / 3);
  });
}

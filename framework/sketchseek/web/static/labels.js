// The names of regions, each put where its region shows.

import { svg } from "./dom.js";
import { SIDE, clamp, distance } from "./geometry.js";
import { outlineOf, regionName } from "./regions.js";

const STEPS = Array.from({ length: 9 }, (_, n) => (n + 0.5) / 9);
const tester = document.createElement("canvas").getContext("2d");

/** An overlay in percentages, so that text keeps its shape on a photo of any proportions. */
export function regionLabels(regions) {
  const paths = regions.map((region) => new Path2D(outlineOf(region)));
  const labels = regions.map((region, index) => {
    const [x0, y0, x1] = region.box;
    const spot = region.strokes
      ? [(x0 + x1) / 2, y0 - 0.025]
      : middle(region.box, paths.slice(index));
    if (!spot) return null;
    const name = regionName(region);
    const margin = Math.min(0.01 * (name.length + 1), 0.5);
    const [x, y] = [clamp(spot[0], margin, 1 - margin), clamp(spot[1], 0.025, 0.975)];
    return svg("text", { x: `${100 * x}%`, y: `${100 * y}%` }, name);
  });
  return svg("svg", { class: "labels", "aria-hidden": true }, labels);
}

/** The point of a box that is deepest inside the first path and outside the others. */
function middle([x0, y0, x1, y1], [own, ...above]) {
  const grid = STEPS.flatMap((v) => STEPS.map((u) => [x0 + u * (x1 - x0), y0 + v * (y1 - y0)]));
  const holds = (path, [x, y]) => tester.isPointInPath(path, x * SIDE, y * SIDE);
  const showing = grid.filter(
    (point) => holds(own, point) && !above.some((path) => holds(path, point)),
  );
  const covered = grid.filter((point) => !showing.includes(point));
  const depths = showing.map(([x, y]) => {
    const depth = Math.min(
      x - x0,
      x1 - x,
      y - y0,
      y1 - y,
      ...covered.map((other) => distance([x, y], other)),
    );
    return depth - 0.01 * distance([x, y], [(x0 + x1) / 2, (y0 + y1) / 2]); // ties go to the centre
  });
  return showing[depths.indexOf(Math.max(...depths))];
}

// Regions as pictures.

/** @import { Props } from "../dom.js" */
/** @import { Region } from "./regions.js" */

import { h } from "../dom.js";
import { thingName } from "../words.js";
import { regionColour } from "./colours.js";
import { clamp, pathData, VIEW_BOX } from "./geometry.js";
import { inkPaths } from "./ink.js";
import { inkOf, outlineOf, sights } from "./regions.js";

/** @param {Region} region @param {string} object Its name, which a sketch may owe to a guess.
 * @param {Props} props
 */
export function regionShape(region, object, props = {}) {
  const style = { "--colour": regionColour({ ...region, object }) };
  return h(
    "g",
    { class: region.strokes ? "region sketched" : "region", style, ...props },
    h("path", { class: "area", d: `${pathData(outlineOf(region))}Z` }),
    inkPaths(inkOf(region)),
  );
}

/** A picture of a layout, which stretches over whatever holds it. @param {Region[]} layout */
export function layoutPicture(layout) {
  return h(
    "svg",
    { class: "layout", viewBox: VIEW_BOX, preserveAspectRatio: "none", "aria-hidden": true },
    layout.map((region) => regionShape(region, region.object)),
  );
}

/**
 * Each name where its region shows. Percentages keep the letters' shape on a photo of any width.
 * @param {Region[]} layout
 */
export function regionLabels(layout, names = layout.map(thingName)) {
  const labels = layout.map(({ strokes, box: [x0, y0, x1] }, index) => {
    const spot = strokes ? [(x0 + x1) / 2, y0 - 0.025] : sights(layout)[index].middle;
    if (!spot) return null;
    const margin = Math.min(0.01 * (names[index].length + 1), 0.5);
    const [x, y] = [clamp(spot[0], margin, 1 - margin), clamp(spot[1], 0.025, 0.975)];
    return h("text", { x: `${100 * x}%`, y: `${100 * y}%` }, names[index]);
  });
  return h("svg", { class: "labels", "aria-hidden": true }, labels);
}

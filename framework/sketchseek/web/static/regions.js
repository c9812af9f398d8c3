// A region is { object, attributes, box }, and may have a `polygon` or the `strokes` of a sketch.

import { regionColour } from "./colours.js";
import { svg } from "./dom.js";
import { boxAround, corners, pathData, refit } from "./geometry.js";
import { VIEW_BOX, inkPaths } from "./ink.js";

export const regionName = ({ object, attributes }) => [...attributes, object].join(" ");

export function fromServer({ object, attributes, box, polygon }) {
  return { object, attributes, polygon, box: boxAround(polygon ?? corners(box)) };
}

export function forServer({ object, attributes, box, polygon }) {
  return polygon ? { object, attributes, polygon } : { object, attributes, box };
}

export const outlineOf = ({ polygon, box }) => `${pathData(polygon ?? corners(box))}Z`;

export function placed(region, box) {
  const carry = (points) => refit(points, region.box, box);
  return {
    ...region,
    box,
    polygon: region.polygon && carry(region.polygon),
    strokes: region.strokes?.map(carry),
  };
}

export function regionShape(region, attributes = {}) {
  const outline = svg("path", { class: "area", d: outlineOf(region) });
  const look = {
    class: region.strokes ? "region sketched" : "region",
    style: { "--colour": regionColour(region) },
  };
  return svg("g", { ...look, ...attributes }, outline, inkPaths(region.strokes ?? []));
}

/** A picture of a layout, which stretches over whatever holds it. */
export function layoutPicture(regions) {
  const frame = {
    class: "layout",
    viewBox: VIEW_BOX,
    preserveAspectRatio: "none",
    "aria-hidden": true,
  };
  return svg(
    "svg",
    frame,
    regions.map((region) => regionShape(region)),
  );
}

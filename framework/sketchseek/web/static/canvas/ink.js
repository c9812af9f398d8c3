// Strokes as pictures and as files.

/** @import { Stroke } from "./geometry.js" */

import { h } from "../dom.js";
import { pathData, SIDE, VIEW_BOX } from "./geometry.js";

const LINE_WIDTH = 5;

/** @param {Stroke[]} strokes */
export function inkPaths(strokes) {
  return strokes.map((stroke) => h("path", { class: "ink", d: pathData(stroke) }));
}

/** One path for each stroke, in drawing order. @param {Stroke[]} strokes @param {string} name */
export function saveSvg(strokes, name) {
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${VIEW_BOX}" fill="none" stroke="black"`,
    ` stroke-width="${LINE_WIDTH}" stroke-linecap="round" stroke-linejoin="round">\n`,
    ...strokes.map((stroke) => `<path d="${pathData(stroke)}"/>\n`),
    "</svg>\n",
  ];
  download(new Blob(lines, { type: "image/svg+xml" }), `${name}.svg`);
}

/** @param {Stroke[]} strokes @param {string} name */
export async function savePng(strokes, name) {
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, {
    fillStyle: "white",
    lineWidth: LINE_WIDTH,
    lineCap: "round",
    lineJoin: "round",
  });
  pen.fillRect(0, 0, SIDE, SIDE);
  for (const stroke of strokes) pen.stroke(new Path2D(pathData(stroke)));
  download(await canvas.convertToBlob(), `${name}.png`);
}

/** @param {Blob} blob @param {string} name */
function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

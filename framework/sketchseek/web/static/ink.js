// Strokes as pictures and as files.

import { el, svg } from "./dom.js";
import { SIDE, pathData } from "./geometry.js";

const LINE_WIDTH = 5;
export const VIEW_BOX = `0 0 ${SIDE} ${SIDE}`;

export function inkPaths(strokes) {
  return strokes.map((stroke) => svg("path", { class: "ink", d: pathData(stroke) }));
}

/** One path for each stroke, in drawing order. */
export function saveSvg(strokes, name) {
  const pen = { fill: "none", stroke: "black", "stroke-width": LINE_WIDTH };
  const lines = svg(
    "g",
    { ...pen, "stroke-linecap": "round", "stroke-linejoin": "round" },
    inkPaths(strokes),
  );
  const text = new XMLSerializer().serializeToString(svg("svg", { viewBox: VIEW_BOX }, lines));
  download(new Blob([text], { type: "image/svg+xml" }), `${name}.svg`);
}

export function savePng(strokes, name) {
  const canvas = el("canvas", { width: SIDE, height: SIDE });
  const pen = canvas.getContext("2d");
  Object.assign(pen, {
    fillStyle: "white",
    lineWidth: LINE_WIDTH,
    lineCap: "round",
    lineJoin: "round",
  });
  pen.fillRect(0, 0, SIDE, SIDE);
  for (const stroke of strokes) pen.stroke(new Path2D(pathData(stroke)));
  canvas.toBlob((blob) => download(blob, `${name}.png`));
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

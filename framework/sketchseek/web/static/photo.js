// A photo, with things laid over it.

import { regionColour } from "./colours.js";
import { el } from "./dom.js";
import { regionName } from "./regions.js";

export const fileName = ({ path }) => path.split(/[\\/]/).at(-1);

export function verdict({ partial, missing, matches }) {
  if (partial) return `Partial match. Not found: ${[...new Set(missing)].join(", ")}`;
  return matches.length ? `Found: ${[...new Set(matches.map(regionName))].join(", ")}` : "";
}

/** A frame that takes its picture's proportions, so that an overlay lines up with it. */
export function framed(src, alt, ...overlays) {
  const image = el("img", { src, alt, draggable: false });
  const frame = el("span", { class: "photo loading" }, image, ...overlays);
  image.addEventListener("load", () => {
    frame.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
    frame.classList.remove("loading");
  });
  image.addEventListener("error", () => {
    frame.classList.remove("loading");
    image.replaceWith(el("span", { class: "unreadable" }, `${alt} cannot be shown`));
  });
  return frame;
}

export function outlines({ matches }) {
  const boxes = matches.map((match) => {
    const [x0, y0, x1, y1] = match.box.map((value) => 100 * value);
    const inset = `${y0}% ${100 - x1}% ${100 - y1}% ${x0}%`;
    // A label goes where it hides neither its region nor itself.
    const place = `${y0 > 8 ? " above" : ""}${x0 > 50 ? " right" : ""}`;
    return el(
      "span",
      { class: `match${place}`, style: { inset, "--colour": regionColour(match) } },
      el("span", {}, regionName(match)),
    );
  });
  return el("span", { class: "matches", "aria-hidden": true }, boxes);
}

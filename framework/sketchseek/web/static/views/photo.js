// A photo, what is laid over it, and what is said of it.

/** @import { At, Child } from "../dom.js" */
/** @import { Photo } from "../server/replies.js" */

import { regionColour } from "../canvas/colours.js";
import { focusSoon, h } from "../dom.js";
import { redraw, update } from "../state/store.js";
import { splitPath, tally, thingName } from "../words.js";

/** The width over the height of each picture that has loaded, or 0 if it failed.
 * @type {Map<string, number>}
 */
const ratios = new Map();
const USUAL_RATIO = 4 / 3;

/** @param {string} src */
export const ratioOf = (src) => ratios.get(src) || USUAL_RATIO;

/** @param {Photo} photo */
export const fileName = ({ path }) => splitPath(path).name;

/** A frame that takes its picture's proportions, so that an overlay lines up with it.
 * @param {string} src @param {string} alt @param {Child} overlay
 */
export function framed(src, alt, overlay) {
  const ratio = ratios.get(src);
  /** @param {At<Event, HTMLImageElement>} event */
  function measure({ currentTarget: { naturalWidth, naturalHeight } }) {
    ratios.set(src, naturalWidth / naturalHeight || 0);
    redraw();
  }
  const image = { alt, draggable: "false", onload: measure, onerror: measure };
  return h(
    "span",
    { key: src, class: ratio ? "photo" : "photo unseen", style: { "--ratio": ratioOf(src) } },
    h("img", { loading: "lazy", ...image, src }),
    ratio === 0 ? h("span", { class: "unreadable" }, `${alt} cannot be shown`) : overlay,
  );
}

/** @param {Photo} photo */
export function outlinesOf({ matches }) {
  const boxes = matches.map((match) => {
    const [x0, y0, x1, y1] = match.box.map((value) => 100 * value);
    const inset = `${y0}% ${100 - x1}% ${100 - y1}% ${x0}%`;
    // A label goes where it hides neither its region nor itself.
    const place = `${y0 > 8 ? " above" : ""}${x0 > 50 ? " right" : ""}`;
    return h(
      "span",
      { class: `match${place}`, style: { inset, "--colour": regionColour(match) } },
      h("span", {}, thingName(match)),
    );
  });
  return h("span", { class: "matches", "aria-hidden": true }, boxes);
}

/**
 * All that was asked, and how the photo stands to it. A photo in which nothing was pointed out
 * may merely be among the nearest, so it is not called a match.
 * @param {Photo} photo @param {string} asked
 */
export function verdict({ partial, matches, missing, named }, asked) {
  const found = tally(matches.map(thingName));
  const parts = [
    [matches.length && !partial ? "Matches" : "Asked for", asked],
    // What was found too faintly to count is outlined all the same.
    ["Found", (partial || !asked) && found !== tally(missing) ? found : ""],
    ["Seems to lack", tally(missing)],
    ["In its names or keywords", named.join(", ")],
  ];
  return parts.flatMap(([title, text]) => (text ? [`${title}: ${text}.`] : [])).join(" ");
}

/** The words of the search before would hold it back, so only the filters stay. @param {Photo} photo */
export function searchLike(photo) {
  const example = { kind: /** @type {const} */ ("photo"), id: photo.id, name: fileName(photo) };
  update({ view: "example", example, words: "", typed: "" });
  scrollTo(0, 0);
  focusSoon("example");
}

// Files that are dropped, pasted or chosen.

/** @import { FieldEvent } from "../dom.js" */
/** @import { Guesses } from "../server/replies.js" */
/** @import { State } from "../state/state.js" */

import { onStage } from "../canvas/geometry.js";
import { h } from "../dom.js";
import { causeOf, upload } from "../server/api.js";
import { BLANK } from "../state/state.js";
import { state, update } from "../state/store.js";
import { button } from "./controls.js";

/** In Draw a file becomes the drawing, and in the other views of a search the example.
 * @param {File | undefined} file
 */
export async function openFile(file) {
  const { view, about } = state;
  const canSearch = view !== "collect" && about.index?.forms.includes("image");
  if (!file || !(view === "draw" || canSearch)) return;
  update({ opening: file, problem: "" });
  const read = view === "draw" ? asDrawing : asExample;
  const changes = await withinLimit(file)
    .then(read)
    .catch((error) => ({ problem: causeOf(error) }));
  // Any edit or other file since then has taken its place.
  if (state.opening === file) update({ ...changes, opening: null });
}

/** @param {File} file */
async function withinLimit(file) {
  const limit = state.about.limits.upload_bytes;
  if (file.size <= limit) return file;
  const [size, most] = [file.size, limit].map((bytes) => `${Math.ceil(bytes / 1e6)} MB`);
  throw new Error(`${file.name}: has ${size}; the limit is ${most}`);
}

/** The lines that the recogniser found in it, which can then be edited like any others.
 * @param {File} file @returns {Promise<Partial<State>>}
 */
async function asDrawing(file) {
  /** @type {Guesses} */
  const { lines, doubt } = await upload("recognize", file);
  const notice = `These are the lines found in ${file.name}${doubt ? ` (${doubt})` : ""}.`;
  return { drawing: { ...BLANK.drawing, strokes: onStage(lines) }, notice };
}

/** @param {File} file @returns {Promise<Partial<State>>} */
async function asExample(file) {
  const { id } = await upload("uploads", file);
  return { view: "example", example: { kind: "upload", id, name: file.name } };
}

/** @param {string} label */
export function fileButton(label) {
  /** @param {FieldEvent} event */
  function onchange({ currentTarget: input }) {
    openFile(input.files?.[0]);
    input.value = "";
  }
  return [
    button(label, () => document.getElementById("file")?.click()),
    h("input", { id: "file", type: "file", hidden: true, onchange }),
  ];
}

/** @param {State} state */
export const fileNotice = ({ opening, notice, viewed }) =>
  opening ? `Reading ${opening.name}…` : viewed ? "" : notice;

export function acceptFiles() {
  document.addEventListener("paste", (event) => openFile(event.clipboardData?.files[0]));
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault(); // or the browser opens the file in place of the page
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") openFile(event.dataTransfer.files[0]);
    });
  }
}

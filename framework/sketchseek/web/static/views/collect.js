// Collect: ask for a category, and save the drawing with its stroke order (Eitz 2012, 3.2).

/** @import { Stroke } from "../canvas/geometry.js" */
/** @import { FieldEvent } from "../dom.js" */
/** @import { Collection } from "../server/replies.js" */
/** @import { Page, State } from "../state/state.js" */

import { SIDE } from "../canvas/geometry.js";
import { h } from "../dom.js";
import { causeOf, send } from "../server/api.js";
import { collection } from "../server/questions.js";
import { BLANK, NO_HISTORY, newKey, PAGE_SIZE } from "../state/state.js";
import { state, update } from "../state/store.js";
import { tidied } from "../words.js";
import { alertLine, button, checkbox, failure, noticeLine } from "./controls.js";
import { review } from "./review.js";
import { sketchpad } from "./sketchpad.js";

// Where in the list of categories this visit starts.
const FIRST = Math.random();

/** @param {Partial<State["prompt"]>} changes */
const setPrompt = (changes) => update({ prompt: { ...state.prompt, ...changes } });

/** Whether the prompts go round the folder's categories, and not the recogniser's.
 * @param {State} state @param {Collection} collected
 */
function asksForOwn({ prompt, about }, { started }) {
  return prompt.isOwn ?? started.some((name) => !about.categories.includes(name));
}

/**
 * The next of the categories with the fewest drawings, so that the set grows evenly.
 * @param {State} state @param {Collection} collected @param {string | null} last
 */
function nextPrompt(state, collected, last) {
  const { counts, started } = collected;
  const names = asksForOwn(state, collected) && started.length ? started : Object.keys(counts);
  const at = last === null ? Math.floor(FIRST * names.length) : names.indexOf(last);
  const others = [...names.slice(at + 1), ...names.slice(0, at + 1)].filter((one) => one !== last);
  const fewest = Math.min(...others.map((name) => counts[name]));
  return others.find((name) => counts[name] === fewest) ?? last ?? "";
}

/** A first stroke makes a new drawing, and settles what it is of. @param {string} name */
const withStrokes =
  (name) =>
  /** @param {State} state @param {Stroke[]} strokes */
  ({ sheet, prompt }, strokes) => ({
    sheet: { strokes, key: sheet.strokes.length ? sheet.key : newKey() },
    prompt: { ...prompt, name },
  });

/** @param {string} name @param {Collection} collected */
async function save(name, collected) {
  const { sheet, prompt } = state;
  const start = sheet.strokes[0][0][2];
  const strokes = sheet.strokes.map((stroke) =>
    stroke.map(([x, y, time]) => [...[x, y].map((v) => +(v * SIDE).toFixed(1)), time - start]),
  );
  update({ isSaving: true, problem: "" });
  try {
    const body = { category: name, strokes, key: sheet.key };
    const { category } = await send("collection/drawings", body);
    const started = [...new Set([...collected.started, category])];
    const next = prompt.stays ? category : nextPrompt(state, { ...collected, started }, category);
    update({
      // Undo must not bring it back under the next prompt. Review sets a saved drawing aside.
      sheet: BLANK.sheet,
      histories: { ...state.histories, sheet: NO_HISTORY },
      prompt: state.prompt.name === prompt.name ? { ...state.prompt, name: next } : state.prompt,
      review: { category, shown: PAGE_SIZE },
      notice: `Saved as ${category}.`,
    });
  } catch (error) {
    update({ problem: causeOf(error) });
  }
  update({ isSaving: false, collected: newKey() });
}

/** @param {Page} page */
export function collectView(page) {
  const { value: collected, error } = collection(page);
  if (!collected) return failure(error);
  const name = page.prompt.name ?? nextPrompt(page, collected, null);
  const canSave = page.sheet.strokes.length > 0 && tidied(name) !== "" && !page.isSaving;
  const isOwn = asksForOwn(page, collected);
  const field = h("input", {
    id: "category",
    type: "text",
    value: name,
    list: "categories",
    maxlength: 60,
    autocomplete: "off",
    autocapitalize: "off",
    "aria-label": "Category to draw",
    oninput: (/** @type {FieldEvent} */ event) =>
      setPrompt({ name: event.currentTarget.value, isOwn: true }),
  });
  const names = Object.keys(collected.counts).map((value) => h("option", { value }));
  /** @param {boolean} isOwn */
  const chooseSource = (isOwn) =>
    setPrompt({ isOwn, name: page.sheet.strokes.length ? name : null });
  return [
    h(
      "div",
      { class: "bench" },
      h(
        "div",
        { class: "row prompt" },
        h("label", { for: "category" }, "Draw"),
        field,
        h("datalist", { id: "categories" }, names),
        button("Another", () => setPrompt({ name: nextPrompt(state, collected, name) })),
      ),
      sketchpad(page, "sheet", "Outlines only, with nothing around the object", withStrokes(name)),
      h(
        "div",
        { class: "row" },
        h(
          "div",
          { class: "stack tight spacer" },
          checkbox("Ask only for my categories", isOwn, chooseSource),
          checkbox("Stay on this category", page.prompt.stays, (stays) => setPrompt({ stays })),
        ),
        button("Save drawing", canSave && (() => save(name, collected)), { class: "primary" }),
      ),
      alertLine(page.problem),
      noticeLine(page.notice),
    ),
    review(page, collected),
  ];
}

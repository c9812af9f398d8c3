// The one state of the page, and the rules that hold after any change to it.

/** @import { Point, Stroke } from "../canvas/geometry.js" */
/** @import { Region } from "../canvas/regions.js" */
/** @import { About, Status } from "../server/replies.js" */

/**
 * @typedef {keyof typeof FORMS} View
 * @typedef {{ kind: "photo" | "upload", id: string, name: string }} Example
 *
 * @typedef {object} Works What the user makes. Each has its own undo history.
 * @property {{ strokes: Stroke[], category: string | null, byShape: boolean }} drawing
 * @property {Region[]} layout From back to front.
 * @property {{ strokes: Stroke[], key: string }} sheet To be collected. Saving one key twice keeps
 *   one drawing.
 *
 * @typedef {keyof Works} Work
 * @typedef {{ [W in Work]: { past: Works[W][], future: Works[W][] } }} Histories
 *
 * @typedef {object} Search With the view's work, this is what the address holds.
 * @property {View} view
 * @property {string} words
 * @property {Example | null} example
 * @property {{ within: string, after: string, before: string, sort: string }} filters
 * @property {number} shown How many results.
 * @property {string | null} viewed The id of the photo in the full view.
 *
 * @typedef {object} Settings These outlast a reload too.
 * @property {Record<Work, string>} tools
 * @property {{ object: string, attribute: string, isUsed: boolean }} brush
 * @property {string | null} selected A region's id.
 * @property {boolean} outlines
 * @property {boolean} showsAllGuesses
 * @property {{ name: string | null, stays: boolean, isOwn: boolean | null }} prompt What Collect
 *   asks for. Null leaves a choice to the page.
 *
 * @typedef {object} Passing
 * @property {Histories} histories
 * @property {string} typed The search box, which becomes `words` after a pause.
 * @property {{ caret: number, active: number } | null} completion
 * @property {string} wanted The palette's search box.
 * @property {boolean} showsFilters
 * @property {string} folderTyped
 * @property {{ owner: object, preview: Partial<State> } | null} gesture
 * @property {Stroke | null} trail The line that a gesture's preview shows.
 * @property {Point} pen Where the keyboard draws.
 * @property {File | null} opening A file that the server is reading.
 * @property {boolean} isSaving
 * @property {string} collected Changes whenever the collection may have.
 * @property {{ category: string | null, shown: number }} review
 * @property {string} problem
 * @property {string} notice
 * @property {Status} status
 * @property {string} outage Why the status cannot be had.
 *
 * @typedef {Works & Search & Settings & Passing & { about: About }} State
 * @typedef {State & { isDragging: boolean }} Page The state as a gesture under way would leave it.
 */

/** The form of query that each view makes. */
export const FORMS = {
  draw: "sketch",
  compose: "layout",
  type: "text",
  example: "image",
  collect: "",
};
/** @type {Partial<Record<View, Work>>} */
export const WORK_OF = { draw: "drawing", compose: "layout", collect: "sheet" };
export const PAGE_SIZE = 24;
export const NO_FILTERS = { within: "", after: "", before: "", sort: "" };
/** @type {Works} */
export const BLANK = {
  drawing: { strokes: [], category: null, byShape: false },
  layout: [],
  sheet: { strokes: [], key: "" },
};
export const NO_HISTORY = { past: [], future: [] };
const UNDO_STEPS = 100;
const WORKS = /** @type {Work[]} */ (Object.keys(BLANK));

/** Eight hexadecimal digits. */
export const newKey = () =>
  crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");

/** @param {About} about @param {Status} status @returns {State} */
export function initial(about, status) {
  return {
    ...BLANK,
    view: "draw",
    words: "",
    example: null,
    filters: NO_FILTERS,
    shown: PAGE_SIZE,
    viewed: null,
    tools: { drawing: "pen", layout: "box", sheet: "pen" },
    brush: { object: about.index?.objects[0] ?? "", attribute: "", isUsed: false },
    selected: null,
    outlines: true,
    showsAllGuesses: false,
    prompt: { name: null, stays: false, isOwn: null },
    histories: { drawing: NO_HISTORY, layout: NO_HISTORY, sheet: NO_HISTORY },
    typed: "",
    completion: null,
    wanted: "",
    showsFilters: false,
    folderTyped: "",
    gesture: null,
    trail: null,
    pen: [0.5, 0.5],
    opening: null,
    isSaving: false,
    collected: newKey(),
    review: { category: null, shown: PAGE_SIZE },
    problem: "",
    notice: "",
    status,
    outage: "",
    about,
  };
}

/**
 * The state after some changes, and what follows from them unless they say otherwise.
 * @param {State} before @param {Partial<State>} changes @returns {State}
 */
export function changed(before, changes) {
  const differs = (/** @type {keyof State} */ key) =>
    key in changes && changes[key] !== before[key];
  const edited = WORKS.filter(differs);
  const state = { ...before };
  for (const work of edited) {
    const past = [...before.histories[work].past, before[work]].slice(-UNDO_STEPS);
    state.histories = { ...state.histories, [work]: { past, future: [] } };
  }
  for (const work of /** @type {const} */ (["drawing", "sheet"]))
    if (changes[work]?.strokes.length === 0) state.tools = { ...state.tools, [work]: "pen" };
  // Whatever was under way belongs to what was there before.
  const isElsewhere = edited.length > 0 || differs("view") || differs("example");
  if (isElsewhere) Object.assign(state, { gesture: null, opening: null, problem: "", notice: "" });
  if (isElsewhere || differs("words") || differs("filters"))
    Object.assign(state, { shown: PAGE_SIZE, viewed: null });
  if (differs("words")) Object.assign(state, { typed: changes.words, completion: null });
  if (differs("prompt") || differs("viewed")) Object.assign(state, { problem: "", notice: "" });
  if (differs("view")) state.collected = newKey();
  return { ...state, ...changes };
}

/** @param {State} state @param {Work} work @param {"past" | "future"} towards Undo, or redo.
 * @returns {Partial<State>}
 */
export function travelled(state, work, towards) {
  const [history, away] = [state.histories[work], towards === "past" ? "future" : "past"];
  if (history[towards].length === 0 || (work === "sheet" && state.isSaving)) return {};
  const behind = history[towards === "past" ? "future" : "past"];
  const steps = { [towards]: history[towards].slice(0, -1), [away]: [...behind, state[work]] };
  return { [work]: history[towards].at(-1), histories: { ...state.histories, [work]: steps } };
}

/** Whether words are a part of this view's search. @param {State} state */
export function takesWords({ view, about: { index } }) {
  const forms = view === "type" ? index?.forms : index?.forms_with_text;
  return forms?.includes(FORMS[view]) ?? false;
}

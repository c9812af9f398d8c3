// What the page asks the server, given its state.

/** @import { Stroke } from "../canvas/geometry.js" */
/** @import { Region } from "../canvas/regions.js" */
/** @import { Page, State } from "../state/state.js" */
/** @import { Answer } from "./answers.js" */
/** @import { Collection, Guesses, Results, SavedDrawing, SeenRegion } from "./replies.js" */

import { FORMS, takesWords } from "../state/state.js";
import { ask, hold } from "./answers.js";
import { get, send } from "./api.js";

/** @param {string} place @param {Stroke[]} strokes @returns {Answer<Guesses>} */
export function guessesAt(place, strokes) {
  if (strokes.length === 0) return { busy: false };
  return ask(place, { strokes }, (body, signal) => send("recognize", body, signal));
}

/** A sketch that the user has not named takes the likeliest object. @param {Region} region */
export function named(region) {
  const { value, busy, error } = guessesAt(`region ${region.id}`, region.strokes ?? []);
  const object = region.object || (value?.objects[0] ?? "");
  return { region, object, guesses: value, error, busy: busy && !region.object };
}

/**
 * The regions as the server takes them, or what keeps them from being known yet.
 * @param {Page} page @returns {Answer<object[]>}
 */
function regionsAsked({ layout, about }) {
  const asDrawn = about.index?.sketch_regions;
  const regions = layout.map(named);
  const value = regions.map(({ region, object }) => ({
    ...(asDrawn && region.strokes
      ? { object: region.object || undefined, sketch: region.strokes }
      : { object }),
    attributes: region.attributes,
    ...(region.polygon ? { polygon: region.polygon } : { box: region.box }),
  }));
  if (asDrawn) return { value, busy: false };
  const error = regions.find((one) => one.error && !one.object)?.error;
  return { value, error, busy: regions.some((one) => one.busy) };
}

/** What the view adds to the words. @param {Page} page @returns {Answer<object>} */
function otherForm(page) {
  const { view, drawing, layout, example } = page;
  if (view === "draw" && drawing.strokes.length) {
    const { strokes, category, byShape } = drawing;
    return { value: { strokes, category, by_shape: byShape }, busy: false };
  }
  if (view === "compose" && layout.length) {
    const regions = regionsAsked(page);
    return { ...regions, value: { regions: regions.value } };
  }
  if (view === "example" && example) return { value: { [example.kind]: example.id }, busy: false };
  return { busy: false };
}

/** @param {State["filters"]} filters */
function filtersAsked({ within, after, before, sort }) {
  return {
    within: within ? [within] : [],
    after: after || null,
    before: before || null,
    sort: sort || "score",
  };
}

/** The photos for the page's search. With nothing to search for, it has neither value nor error.
 * @param {Page} page @returns {Answer<Results>}
 */
export function photos(page) {
  const { about, view, words, filters, shown, status } = page;
  if (!about.index?.forms.includes(FORMS[view])) return { busy: false };
  const other = otherForm(page);
  const text = (takesWords(page) && words) || undefined;
  if (!other.value && !text) return { busy: false };
  if (other.error) return { error: other.error, busy: false };
  const place = `photos for ${view}`;
  if (other.busy) return hold(place);
  return ask(
    place,
    { query: { ...other.value, text, ...filtersAsked(filters) }, shown },
    async ({ query }, signal) => {
      const pages = await allPages(shown, about.limits.page, (paging) =>
        send("search", { ...query, ...paging }, signal),
      );
      return { ...pages[0], results: distinct(pages.flatMap((one) => one.results)) };
    },
    status.revision,
  );
}

/**
 * A list is always fetched from its start. A later page alone would repeat or miss entries
 * whenever the list had changed since the page before.
 * @template T
 * @param {number} count @param {number} size
 * @param {(paging: { offset: number, limit: number }) => Promise<T>} fetch
 */
function allPages(count, size, fetch) {
  const offsets = Array.from({ length: Math.ceil(count / size) }, (_, n) => n * size);
  return Promise.all(
    offsets.map((offset) => fetch({ offset, limit: Math.min(size, count - offset) })),
  );
}

/** @template {{ id: string }} T @param {T[]} entries */
const distinct = (entries) => [...new Map(entries.map((entry) => [entry.id, entry])).values()];

/** @param {string} text @returns {Answer<{ layouts: SeenRegion[][] }>} */
export function reading(text) {
  return ask("reading", { text }, (body, signal) => send("understand", body, signal));
}

/** @param {string} words @param {AbortSignal} [signal] @returns {Promise<string | null>} */
export async function objectCalled(words, signal = undefined) {
  return (await get("object", { words }, signal)).object;
}

/** @param {Page} page @param {string} typed @returns {Answer<{ folders: string[] }>} */
export function foldersLike({ status }, typed) {
  return ask("folders", typed, (like, signal) => get("folders", { like }, signal), status.revision);
}

/** @param {State} state @returns {Answer<Collection>} */
export function collection({ collected }) {
  return ask("collection", {}, (query, signal) => get("collection", query, signal), collected);
}

/** @param {Page} page @param {string} category
 * @returns {Answer<{ category: string, drawings: SavedDrawing[], total: number }>}
 */
export function savedDrawings({ about, collected, review }, category) {
  const fetch = async (/** @type {unknown} */ _, /** @type {AbortSignal} */ signal) => {
    const pages = await allPages(review.shown, about.limits.page, (paging) =>
      get("collection/drawings", { category, ...paging }, signal),
    );
    const drawings = distinct(pages.flatMap((one) => one.drawings));
    return { category, drawings, total: pages[0].total };
  };
  return ask("review", { category, shown: review.shown }, fetch, collected);
}

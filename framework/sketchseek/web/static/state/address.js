// The search as an address. It is all in the fragment, which a browser sends to no server.

/** @import { Region } from "../canvas/regions.js" */
/** @import { State, View } from "./state.js" */

import { packed, unpacked } from "./packing.js";
import { FORMS, NO_FILTERS, newKey, PAGE_SIZE } from "./state.js";

const DAMAGED = "This link is damaged or was cut short, so its search cannot be shown.";

/** @param {State} state */
export function addressOf(state) {
  const { view, words, filters, shown, viewed } = state;
  if (view === "collect") return "#collect";
  const pairs = [
    ...Object.entries({ words, ...filters, shown: shown > PAGE_SIZE ? `${shown}` : "", viewed }),
    ...workPairs(state),
  ];
  const query = `${new URLSearchParams(/** @type {string[][]} */ (pairs.filter(([, value]) => value)))}`;
  return `#${view}${query && `?${query}`}`;
}

/** @param {State} state @returns {(string | null)[][]} */
function workPairs({ view, drawing, layout, example }) {
  if (view === "compose") return layout.map((region) => ["region", regionText(region)]);
  if (view === "example" && example)
    return Object.entries({ [example.kind]: example.id, name: example.name });
  if (view !== "draw") return [];
  const { category, byShape, strokes } = drawing;
  return Object.entries({ category, shape: byShape ? "1" : "", ink: packed(strokes) });
}

/**
 * The changes that make a state show an address. What is already so is left as it is, and so is
 * the work of the other views.
 * @param {State} state @param {string} address @returns {Partial<State>}
 */
export function changesFor(state, address) {
  const [, name, rest] = address.match(/^#?([^?]*)\??(.*)$/s) ?? [];
  const view = /** @type {View} */ (Object.hasOwn(FORMS, name) ? name : "draw");
  if (view === "collect") return { view };
  const query = new URLSearchParams(rest);
  const field = (/** @type {string} */ key) => query.get(key) ?? "";
  const filters = Object.fromEntries(Object.keys(NO_FILTERS).map((key) => [key, field(key)]));
  const search = {
    view,
    words: field("words"),
    typed: field("words"),
    filters: { ...NO_FILTERS, ...filters },
    shown: Math.min(
      Math.max(Number.parseInt(field("shown"), 10) || 0, PAGE_SIZE),
      state.about.limits.results,
    ),
    viewed: query.get("viewed"),
  };
  try {
    const work = workIn(view, query);
    const [now, then] = [{}, work].map((one) => workPairs({ ...state, view, ...one }));
    return JSON.stringify(now) === JSON.stringify(then) ? search : { ...search, ...work };
  } catch {
    return { view, problem: DAMAGED };
  }
}

/** @param {View} view @param {URLSearchParams} query @returns {Partial<State>} */
function workIn(view, query) {
  if (view === "compose") return { layout: query.getAll("region").map(regionIn) };
  if (view === "example") {
    const kind = query.has("upload") ? "upload" : "photo";
    const id = query.get(kind);
    return { example: id ? { kind, id, name: query.get("name") ?? "the example" } : null };
  }
  if (view !== "draw") return {};
  const strokes = unpacked(query.get("ink") ?? "");
  return { drawing: { strokes, category: query.get("category"), byShape: query.has("shape") } };
}

/** @param {Region} region */
function regionText({ box: [x0, y0, x1, y1], polygon, strokes, object, attributes }) {
  const corners = [
    [x0, y0],
    [x1, y1],
  ];
  const shapes = [[corners], polygon ? [polygon] : [], strokes ?? []].map(packed);
  const names = [object, ...attributes].map((name) =>
    name.replaceAll("%", "%25").replaceAll("*", "%2A"),
  );
  return [...shapes, ...names].join("*");
}

/** @param {string} text @returns {Region} */
function regionIn(text) {
  const parts = text.split("*");
  const [[[[x0, y0], [x1, y1]]], [polygon], strokes] = parts.slice(0, 3).map(unpacked);
  const [object, ...attributes] = parts.slice(3).map(decodeURIComponent);
  if (x0 >= x1 || y0 >= y1 || object === undefined || !(object || strokes.length))
    throw new RangeError("not a region");
  const sketch = strokes.length > 0 && { strokes };
  return { id: newKey(), object, attributes, box: [x0, y0, x1, y1], polygon, ...sketch };
}

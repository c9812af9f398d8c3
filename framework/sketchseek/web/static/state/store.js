// Holds the state. Everything else follows it, and changes it only through `update`.

/** @import { State } from "./state.js" */

import { changed } from "./state.js";

/** Read it afresh after any `await`. @type {State} */
export let state;

/** @type {(step: string | null) => void} */
let onChange;
/** @type {() => void} */
let draw;
let isDue = false;

/** @param {State} first @param {typeof onChange} follower @param {typeof draw} drawer */
export function start(first, follower, drawer) {
  [state, onChange, draw] = [first, follower, drawer];
  redraw();
}

/**
 * @param {Partial<State>} changes
 * @param {string | null} step Changes in a row that name the same step, as the strokes of a drawing
 *   do, share one entry of the browser's history.
 */
export function update(changes, step = null) {
  state = changed(state, changes);
  redraw();
  onChange(step);
}

export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

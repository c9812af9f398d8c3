// The server's answers to what is on the page.
//
// No reply is ever written into the state. Each render asks again for what it shows, and gets the
// answer to that very question or the news that it is on its way. So no order of replies, undo
// and navigation can leave an answer beside the wrong question.

import { redraw } from "../state/store.js";

/**
 * @template T
 * @typedef {object} Answer
 * @property {T} [value] While it is busy, the answer to the question before.
 * @property {unknown} [error]
 * @property {boolean} busy
 */

/** @typedef {Answer<any> & { key: string, stop: AbortController }} Slot */

const KEPT = 64;
/** One for each place on the page that shows an answer. @type {Map<string, Slot>} */
const slots = new Map();
/** @type {Set<string>} */
const wanted = new Set();
/** Recent answers, so that undo and Back are immediate. @type {Map<string, unknown>} */
const recent = new Map();

/**
 * @template T, Q
 * @param {string} place
 * @param {Q} question Plain data, which alone decides the answer together with `version`.
 * @param {(question: Q, signal: AbortSignal) => Promise<T>} fetch
 * @param {unknown} version
 * @returns {Answer<T>}
 */
export function ask(place, question, fetch, version = null) {
  wanted.add(place);
  const [old, key] = [slots.get(place), JSON.stringify([place, version, question])];
  // The server finishes even an abandoned request, so a quick run of strokes would pile up there.
  // A place has one request in flight, and its reply brings the render that asks the newest.
  if (old && (old.key === key || (old.busy && !recent.has(key)))) return old;
  old?.stop.abort();
  /** @type {Slot} */
  const slot = {
    key,
    stop: new AbortController(),
    value: recent.get(key) ?? old?.value,
    busy: !recent.has(key),
  };
  slots.set(place, slot);
  if (slot.busy) fill(slot, fetch(question, slot.stop.signal));
  return slot;
}

/** @param {Slot} slot @param {Promise<unknown>} reply */
async function fill(slot, reply) {
  try {
    slot.value = await reply;
    recent.set(slot.key, slot.value);
    for (const oldest of [...recent.keys()].slice(0, -KEPT)) recent.delete(oldest);
  } catch (error) {
    Object.assign(slot, { value: undefined, error });
  }
  slot.busy = false;
  redraw();
}

/** Keep the last answer in a place whose question is not yet known. @param {string} place */
export function hold(place) {
  wanted.add(place);
  return { value: slots.get(place)?.value, busy: true };
}

/** After a render, drop the questions that it did not ask. */
export function dropUnasked() {
  for (const [place, slot] of slots) {
    if (wanted.has(place)) continue;
    slot.stop.abort();
    slots.delete(place);
  }
  wanted.clear();
}

export function askFailuresAgain() {
  for (const [place, slot] of slots) if (slot.error) slots.delete(place);
  redraw();
}

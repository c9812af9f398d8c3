// Keep the browser's history and the tab's storage in step with the state.

/** @import { State } from "./state.js" */

import { addressOf, changesFor } from "./address.js";
import { changed } from "./state.js";
import { state, update } from "./store.js";

// The number goes up when the shape of what is kept changes.
const STORAGE_KEY = "sketchseek-1";
/** @type {(keyof State)[]} */
const KEPT = [
  "drawing",
  "layout",
  "sheet",
  "example",
  "words",
  "filters",
  "tools",
  "brush",
  "selected",
  "outlines",
  "showsAllGuesses",
  "prompt",
];
const ARRIVING = "arriving";

/** @type {string | null} */
let lastStep = null;

/** The state as this tab left it, showing the address. @param {State} fresh */
export function restored(fresh) {
  const left = { ...fresh, ...JSON.parse(storage()?.getItem(STORAGE_KEY) ?? "{}") };
  const shown = changed(left, changesFor(left, location.hash));
  history.replaceState(null, "", addressOf(shown));
  return shown;
}

/** @param {string | null} step */
export function writeAddress(step) {
  const address = addressOf(state);
  if (address === location.hash) return;
  const goesOn = step === ARRIVING || (step !== null && step === lastStep);
  history[goesOn ? "replaceState" : "pushState"](null, "", address);
  lastStep = step;
}

/** Let the next change of the address have a new entry of the history. */
export function endStep() {
  lastStep = null;
}

export function followBrowser() {
  addEventListener("popstate", () => {
    endStep();
    update(changesFor(state, location.hash), ARRIVING);
  });
  const keep = () => {
    const kept = Object.fromEntries(KEPT.map((key) => [key, state[key]]));
    storage()?.setItem(STORAGE_KEY, JSON.stringify(kept));
  };
  addEventListener("pagehide", keep);
  // A phone may discard a hidden tab with no further notice.
  document.addEventListener("visibilitychange", keep);
}

function storage() {
  try {
    return sessionStorage;
  } catch {
    return null; // the browser is set to keep nothing for sites
  }
}

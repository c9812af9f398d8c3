// Start the page: one state, which the document, the address and the undo history follow.

/** @import { Status } from "./server/replies.js" */

import { render } from "./dom.js";
import { askFailuresAgain, dropUnasked } from "./server/answers.js";
import { causeOf, get } from "./server/api.js";
import { followBrowser, restored, writeAddress } from "./state/session.js";
import { initial, newKey, WORK_OF } from "./state/state.js";
import { start, state, update } from "./state/store.js";
import { alertLine } from "./views/controls.js";
import { acceptFiles } from "./views/files.js";
import { wholePage } from "./views/page.js";
import { travel } from "./views/toolbar.js";
import { sentence } from "./words.js";

const POLL_MS = 1500;

function draw() {
  render(document.body, wholePage(state));
  dropUnasked();
  document.title = `${sentence(state.view)} · sketchseek`;
}

/** Follow the index as it is written, and the server as it stops and starts. */
async function poll() {
  try {
    // The list stays as it is while it is being stepped through.
    const isPaused = document.hidden || document.querySelector("dialog[open]");
    /** @type {Status} */
    const status = isPaused ? state.status : await get("status");
    if (status.started !== state.about.started) location.reload();
    if (state.outage) askFailuresAgain();
    if (state.outage || JSON.stringify(status) !== JSON.stringify(state.status))
      update({ status, outage: "" });
  } catch (error) {
    update({ outage: causeOf(error) });
  }
  setTimeout(poll, POLL_MS);
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const [work, key] = [WORK_OF[state.view], event.key?.toLowerCase()];
  const elsewhere = "input:is([type=text], [type=search]), dialog";
  if (key === "escape") update({ gesture: null });
  if (!work || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  if (event.target instanceof Element && event.target.closest(elsewhere)) return;
  event.preventDefault();
  travel(work, key === "z" && !event.shiftKey ? "past" : "future");
}

try {
  const [about, status] = await Promise.all([get("about"), get("status")]);
  start(restored(initial(about, status)), writeAddress, draw);
  followBrowser();
  acceptFiles();
  addEventListener("keydown", onShortcut);
  // Folders of drawings may have been renamed or sorted meanwhile.
  addEventListener("focus", () => update({ collected: newKey() }));
  setTimeout(poll, POLL_MS);
} catch (error) {
  render(document.body, alertLine(causeOf(error)));
}

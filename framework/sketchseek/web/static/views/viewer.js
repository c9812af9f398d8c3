// The full view of one photo, from which the others can be stepped through.

/** @import { Child } from "../dom.js" */
/** @import { Photo } from "../server/replies.js" */
/** @import { Page, State } from "../state/state.js" */

import { h } from "../dom.js";
import { photoAddress } from "../server/api.js";
import { endStep } from "../state/session.js";
import { state, update } from "../state/store.js";
import { percent, splitPath } from "../words.js";
import { button, copy, icon, iconButton, noticeLine } from "./controls.js";
import { filter } from "./filters.js";
import { framed, outlinesOf, searchLike, verdict } from "./photo.js";

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "long", timeStyle: "short" });

function close() {
  if (state.viewed) update({ viewed: null });
  endStep();
}

/**
 * @param {Page} page @param {Photo[]} photos @param {string} asked
 * @param {Partial<State> | null} further What makes the list longer, if it can be.
 */
export function viewer(page, photos, asked, further) {
  const at = photos.findIndex(({ id }) => id === page.viewed);
  const photo = photos[at];
  /** The list grows as its end comes near. @param {number} to */
  const stepTo = (to) =>
    to in photos &&
    (() => update({ viewed: photos[to].id, ...(to + 3 > photos.length && further) }, "viewing"));
  const steps = {
    ArrowLeft: stepTo(at - 1),
    ArrowRight: stepTo(at + 1) || (!!further && (() => update(further, "viewing"))),
  };
  const props = {
    class: "viewer",
    "aria-label": "Photo",
    ref(/** @type {HTMLDialogElement} */ dialog) {
      if (photo && !dialog.open) dialog.showModal();
      else if (!photo && dialog.open) dialog.close();
    },
    oncancel: close,
    onclick: (/** @type {Event} */ event) => event.target === event.currentTarget && close(),
    onkeydown(/** @type {KeyboardEvent} */ { key, altKey, metaKey }) {
      if ((key === "ArrowLeft" || key === "ArrowRight") && !altKey && !metaKey && steps[key])
        steps[key]();
    },
  };
  if (!photo) return h("dialog", props);
  const { name } = splitPath(photo.path);
  const picture = framed(photoAddress(photo.id), name, page.outlines && outlinesOf(photo));
  return h(
    "dialog",
    props,
    h("div", { class: "picture" }, picture),
    h(
      "div",
      { class: "caption" },
      h(
        "div",
        { class: "row" },
        iconButton("previous", "Previous photo", steps.ArrowLeft),
        iconButton("next", "Next photo", steps.ArrowRight),
        h("span", { class: "spacer" }),
        iconButton("close", "Close", close),
      ),
      h("h2", {}, name),
      h("p", { "aria-live": "polite" }, verdict(photo, asked)),
      facts(photo),
      actions(page, photo),
      noticeLine(page.notice),
    ),
  );
}

/** @param {Photo} photo */
function facts({ score, date, path, copies }) {
  const { folder } = splitPath(path);
  const inFolder = { class: "link", title: "Search only this folder" };
  /** @type {[string, Child][]} */
  const rows = [
    // Scores below 0 belong to photos that were too far away to be examined.
    ["Score", score > 0 ? percent(Math.min(score, 1)) : "Very low"],
    ["Date", date && DATES.format(new Date(date))],
    [
      "Folder",
      button(splitPath(folder).name || folder, () => filter({ within: folder }), inFolder),
    ],
    ["Path", h("span", { id: "path" }, path)],
    ["Copies", copies.length > 0 && copies.map((other) => h("div", {}, other))],
  ];
  return h(
    "dl",
    { class: "facts" },
    rows.map(([title, value]) => value && [h("dt", {}, title), h("dd", {}, value)]),
  );
}

/** @param {Page} page @param {Photo} photo */
function actions({ about }, photo) {
  const download = { class: "button", href: `${photoAddress(photo.id)}/full`, download: true };
  return h(
    "div",
    { class: "actions" },
    about.index?.forms.includes("image") &&
      button([icon("search"), "More like this"], () => searchLike(photo), { class: "primary" }),
    button([icon("copy"), "Copy path"], () => copy(photo.path, document.getElementById("path"))),
    h("a", download, icon("save"), "Save full size"),
  );
}

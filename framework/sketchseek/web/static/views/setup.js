// What to do where the server was started without what a view needs.

/** @import { Child } from "../dom.js" */

import { h } from "../dom.js";
import { commands } from "./controls.js";

/** @param {string} title @param {Child[]} content */
const card = (title, ...content) => h("div", { class: "setup" }, h("h2", {}, title), content);

export function indexSetup() {
  return card(
    "Search your own photos",
    h("p", {}, "No index is open. Make one of a folder of photos:"),
    commands("sketchseek index ~/Pictures --index pics"),
    h("p", {}, "As soon as that has begun, stop this server and start it with the index:"),
    commands("sketchseek serve --index pics"),
    h(
      "p",
      { class: "hint" },
      "This page then follows the index as it grows. The first index downloads the photo model. ",
      "Your photos are only read, and never leave this machine.",
    ),
  );
}

export function collectSetup() {
  return card(
    "Collect your own drawings",
    h("p", {}, "Start again with a folder to save them in. It is ready to train on as it is:"),
    commands("sketchseek serve --collect drawings"),
  );
}

/** @param {string} form @param {string[]} forms */
export function formNotTaken(form, forms) {
  const taken = new Intl.ListFormat("en").format(forms);
  return card(
    "Not with this index",
    h("p", {}, `Its model takes ${taken} queries, and not ${form}.`),
  );
}

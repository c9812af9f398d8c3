// Example: photos like a given one, and the layout that the model sees in it.

/** @import { Page } from "../state/state.js" */

import { layoutPicture, regionLabels } from "../canvas/shapes.js";
import { h } from "../dom.js";
import { photoAddress, uploadAddress } from "../server/api.js";
import { photos } from "../server/questions.js";
import { update } from "../state/store.js";
import { thingName } from "../words.js";
import { alertLine, button, icon, iconButton, noticeLine } from "./controls.js";
import { fileButton, fileNotice } from "./files.js";
import { framed } from "./photo.js";
import { results } from "./results.js";
import { searchBox } from "./search-box.js";
import { editLayout, seenLayout } from "./type.js";

const INVITATION = "Drop or paste a photo here, or pick “More like this” on any result.";

/** @param {Page} page */
export function exampleView(page) {
  const { example, outlines } = page;
  const { value, busy } = photos(page);
  const seen = example && !busy && value?.regions?.length ? seenLayout(value.regions) : null;
  const address = example?.kind === "upload" ? uploadAddress : photoAddress;
  const overlay =
    seen && outlines && h("span", { class: "overlay" }, layoutPicture(seen), regionLabels(seen));
  return [
    h(
      "div",
      { class: "bench" },
      h(
        "div",
        { class: "row" },
        fileButton("Choose a photo"),
        h("span", { class: "spacer" }),
        seen && button("Edit layout", () => editLayout(seen)),
        iconButton("bin", "Clear", example !== null && (() => update({ example: null }))),
      ),
      h(
        "div",
        { id: "example", class: "sample", tabindex: -1 },
        example
          ? framed(address(example.id), example.name, overlay)
          : h("p", { class: "empty" }, icon("photo"), INVITATION),
      ),
      alertLine(page.problem),
      noticeLine(fileNotice(page)),
      seen && noticeLine(`The model sees ${[...new Set(seen.map(thingName))].join(", ")}.`),
    ),
    h(
      "div",
      { class: "answer" },
      searchBox(page, "Add words, such as “in winter”"),
      results(page, "Photos like it appear here."),
    ),
  ];
}

// Type: a search in words alone.

/** @import { Region } from "../canvas/regions.js" */
/** @import { IndexFacts, SeenRegion } from "../server/replies.js" */
/** @import { Page } from "../state/state.js" */

import { remembered } from "../canvas/geometry.js";
import { fromServer } from "../canvas/regions.js";
import { layoutPicture, regionLabels } from "../canvas/shapes.js";
import { focusSoon, h } from "../dom.js";
import { reading } from "../server/questions.js";
import { update } from "../state/store.js";
import { tally, thingName } from "../words.js";
import { wordsByKind } from "./completion.js";
import { alertLine, button } from "./controls.js";
import { results } from "./results.js";
import { searchBox, submit } from "./search-box.js";
import { withTool } from "./toolbar.js";

export const seenLayout = remembered((/** @type {SeenRegion[]} */ seen) => seen.map(fromServer));

/** Undo brings back the layout that it replaces. @param {Region[]} layout */
export function editLayout(layout) {
  update({ view: "compose", layout, words: "", ...withTool("layout", "move") });
  focusSoon("stage");
}

/** @param {Page} page */
export function typeView(page) {
  const index = /** @type {IndexFacts} */ (page.about.index);
  const examples = index.examples.length ? index.examples : index.objects.slice(0, 4);
  const ideas = [
    h("strong", {}, "Say what is in the photo, how many, and where."),
    h(
      "span",
      { class: "chips" },
      examples.map((text) => button(text, () => submit(text), { class: "chip" })),
    ),
  ];
  return h(
    "div",
    { class: "answer wide" },
    searchBox(page, "Describe a photo"),
    alertLine(page.problem),
    !index.any_words && knownWords(index),
    index.text_as_layouts && page.words && layouts(page.words),
    results(page, ideas),
  );
}

/** @param {IndexFacts} index */
function knownWords(index) {
  const lists = wordsByKind(index).map(([kind, names]) => [
    h("dt", {}, `${kind}s`),
    h("dd", {}, names.toSorted().join(", ")),
  ]);
  return h(
    "details",
    {},
    h("summary", {}, "Words that it knows"),
    h("dl", { class: "facts" }, lists),
  );
}

/** @param {string} text */
function layouts(text) {
  const { value, busy } = reading(text);
  const pictures = (value?.layouts ?? []).map(seenLayout).map((layout, n) => {
    const label = `Edit layout ${n + 1}: ${tally(layout.map(thingName))}`;
    return button([layoutPicture(layout), regionLabels(layout)], () => editLayout(layout), {
      "aria-label": label,
      title: label,
    });
  });
  return (
    pictures.length > 0 &&
    h(
      "section",
      { class: "stack", "aria-label": "Layouts", "aria-busy": busy },
      h("p", { class: "hint" }, "It is searched as layouts like these. Click one to edit it."),
      h("div", { class: "layouts" }, pictures),
    )
  );
}

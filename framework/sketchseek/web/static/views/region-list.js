// The settings of every region, the one in front first.

/** @import { Region } from "../canvas/regions.js" */
/** @import { Guesses, IndexFacts } from "../server/replies.js" */
/** @import { Page } from "../state/state.js" */

import { regionColour } from "../canvas/colours.js";
import { restacked, without, withRegion } from "../canvas/layout-edits.js";
import { sights } from "../canvas/regions.js";
import { focusSoon, h } from "../dom.js";
import { named } from "../server/questions.js";
import { state, update } from "../state/store.js";
import { sentence, tidied } from "../words.js";
import { button, failure, iconButton, menu, swatch, textField } from "./controls.js";

/** @param {Region} region @param {Partial<Region>} changes */
function change({ id }, changes) {
  const region = state.layout.find((one) => one.id === id);
  if (region) update(withRegion(state, { ...region, ...changes }), "editing");
}

/** @param {Page} page */
export function regionList(page) {
  const rows = page.layout.map((region, index) => row(page, region, index)).toReversed();
  return rows.length > 0 && h("ul", { class: "regions", "aria-label": "Regions" }, rows);
}

/** @param {Page} page @param {Region} region @param {number} position */
function row({ about, layout, selected }, region, position) {
  const index = /** @type {IndexFacts} */ (about.index);
  const { object, guesses, error } = named(region);
  const which = `region ${layout.length - position}`;
  const restack = (/** @type {number} */ steps) =>
    position + steps in layout && (() => update(restacked(state, region, steps), "editing"));
  const remove = () => {
    update(without(state, region), "editing");
    focusSoon("stage");
  };
  // A model with a fixed list paints regions over each other. One for any words takes each box.
  const isLost = sights(layout)[position].isHidden && !index.any_words;
  return h(
    "li",
    {
      key: region.id,
      "aria-current": region.id === selected || null,
      onfocusin: () => update({ selected: region.id }),
    },
    h(
      "div",
      { class: "row" },
      swatch(regionColour({ ...region, object })),
      objectField(index, region, object, `Object of ${which}`),
      attributeMenu(index, region, `Attribute of ${which}`),
      iconButton("raise", `Bring ${which} forward`, restack(1)),
      iconButton("lower", `Send ${which} backward`, restack(-1)),
      iconButton("close", `Delete ${which}`, remove),
    ),
    isLost &&
      h(
        "p",
        { class: "refusal", role: "status" },
        `The ${object} is covered by other regions, so it is not searched for. Move it or bring it forward.`,
      ),
    !region.object && failure(error),
    region.id === selected && guesses && alternatives(index, region, object, guesses),
  );
}

/** @param {IndexFacts} index @param {Region} region @param {string} object @param {string} label */
function objectField(index, region, object, label) {
  const rename = (/** @type {string} */ name) => {
    if (name || region.strokes) change(region, { object: tidied(name) });
  };
  if (!index.any_words) {
    const names = [...new Set([object, ...index.objects])].sort().map((name) => [name]);
    return menu(label, names, object, rename);
  }
  const placeholder = region.strokes ? "As it is drawn" : null;
  return textField(region.object, rename, { "aria-label": label, placeholder, maxlength: 200 });
}

/** @param {IndexFacts} index @param {Region} region @param {string} label */
function attributeMenu(index, region, label) {
  const own = region.attributes.join(", ");
  const looks = [...new Set(["", own, ...index.attributes])];
  const options = looks.map((look) => [look, look || "any colour"]);
  return menu(label, options, own, (look) => change(region, { attributes: look ? [look] : [] }));
}

/** @param {IndexFacts} index @param {Region} region @param {string} object @param {Guesses} guesses */
function alternatives(index, region, object, { objects, doubt, predictions: [best] }) {
  const searched = index.sketch_regions ? region.object : object;
  const lacking = `Looks like “${best.label}”, which the photo model lacks. Closest:`;
  const verdict = doubt ? `${sentence(doubt)}. Perhaps` : best.object ? "Looks like" : lacking;
  const chips = objects.map((name) =>
    button(name, () => change(region, { object: name === region.object ? "" : name }), {
      key: name,
      class: "chip",
      "aria-pressed": name === searched,
    }),
  );
  return h("div", { class: "chips" }, h("span", { class: "hint" }, verdict), chips);
}

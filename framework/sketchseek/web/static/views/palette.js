// The choice of what the next region is.

/** @import { FieldEvent } from "../dom.js" */
/** @import { IndexFacts } from "../server/replies.js" */
/** @import { Page, State } from "../state/state.js" */

import { objectColour, paintColour } from "../canvas/colours.js";
import { withBrushed } from "../canvas/layout-edits.js";
import { focusSoon, h } from "../dom.js";
import { ask } from "../server/answers.js";
import { causeOf } from "../server/api.js";
import { objectCalled } from "../server/questions.js";
import { state, update } from "../state/store.js";
import { tidied } from "../words.js";
import { button, swatch } from "./controls.js";
import { withTool } from "./toolbar.js";

/** @param {Partial<State["brush"]>} changes */
function withBrush(changes) {
  const tool = state.tools.layout === "paint" ? "paint" : "box";
  return { brush: { ...state.brush, ...changes, isUsed: false }, ...withTool("layout", tool) };
}

/** A colour that has been laid down belongs to that object, and not to the next. @param {string} object */
function pick(object) {
  const { attribute, isUsed } = state.brush;
  update({ ...withBrush({ object, attribute: isUsed ? "" : attribute }), wanted: "" });
}

/** The objects for what was typed, the likeliest first.
 * @param {IndexFacts} index @param {string} typed @param {string | null | undefined} synonym
 */
function objectsFor({ objects, any_words }, typed, synonym) {
  const words = typed.toLowerCase();
  const place = (/** @type {string} */ name) => name.toLowerCase().indexOf(words);
  const found = objects.filter((name) => place(name) >= 0).sort((a, b) => place(a) - place(b));
  const first = any_words ? typed : synonym;
  return [...new Set(first ? [first, ...found] : found)];
}

/** @param {IndexFacts} index */
async function pickWanted(index) {
  const { wanted } = state;
  const typed = tidied(wanted);
  if (!typed) return;
  try {
    const [first] = objectsFor(index, typed, index.any_words ? null : await objectCalled(typed));
    if (first && state.wanted === wanted) pick(first);
  } catch (error) {
    update({ problem: causeOf(error) });
  }
}

function addRegion() {
  const added = withBrushed(state, { box: [0.3, 0.3, 0.7, 0.7] });
  update({ ...added, ...withTool("layout", "move") }, "editing");
  focusSoon(`region-${added.selected}`);
}

/** @param {Page} page */
export function palette({ about, brush, wanted, layout }) {
  const [index, typed] = [/** @type {IndexFacts} */ (about.index), tidied(wanted)];
  const synonym = typed && !index.any_words ? ask("synonym", typed, objectCalled) : null;
  const own = [...layout.map(({ object }) => object), brush.object].filter(Boolean);
  const objects = typed
    ? objectsFor(index, typed, synonym?.busy ? null : synonym?.value)
    : [...new Set([...index.objects.toSorted(), ...own])];
  const field = h("input", {
    type: "search",
    value: wanted,
    maxlength: 200,
    "aria-label": index.any_words ? "Name any object" : "Filter objects",
    placeholder: index.any_words ? "Name anything" : "Find an object",
    enterkeyhint: "done",
    oninput: (/** @type {FieldEvent} */ event) => update({ wanted: event.currentTarget.value }),
    onkeydown: (/** @type {KeyboardEvent} */ event) =>
      event.key === "Enter" && !event.isComposing && pickWanted(index),
  });
  const things = objects.map((name) =>
    choice("object", name, name === brush.object, objectColour(name), name, () => pick(name)),
  );
  const looks = ["", ...index.attributes].map((name) => {
    const [colour, label] = [paintColour(name), name || "any colour"];
    const choose = () => update(withBrush({ attribute: name }));
    return choice(
      "attribute",
      label,
      name === brush.attribute,
      colour,
      colour ? "" : label,
      choose,
    );
  });
  return h(
    "section",
    { class: "palette stack", "aria-label": "Next region" },
    h(
      "div",
      { class: "row" },
      h("h2", {}, "Next region"),
      field,
      button("Add a region", addRegion),
    ),
    things.length
      ? h("div", { class: "chips objects", role: "radiogroup", "aria-label": "Object" }, things)
      : h("p", { class: "hint", role: "status" }, `The photo model knows no “${typed}”.`),
    looks.length > 1 &&
      h("div", { class: "chips", role: "radiogroup", "aria-label": "Attribute" }, looks),
  );
}

/**
 * @param {string} group @param {string} label @param {boolean} checked
 * @param {string | null} colour @param {string} text @param {() => void} onclick
 */
function choice(group, label, checked, colour, text, onclick) {
  return h(
    "label",
    { key: label, class: text ? "chip" : "chip bare", title: text ? null : label },
    h("input", { type: "radio", name: group, "aria-label": label, checked, onclick }),
    colour && swatch(colour),
    text,
  );
}

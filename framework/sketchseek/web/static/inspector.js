import { el, iconButton, refill } from "./dom.js";

/** Show the controls of an editor's selected region. */
export function inspect(root, editor, { objects, attributes }) {
  const region = editor.selection;
  root.className = "inspector";
  if (!region) {
    root.replaceChildren(el("p", { class: "hint" }, "No region is selected."));
    return;
  }
  const own = region.attributes.join(", ");
  const looks = [...new Set(["", own, ...attributes])];
  const setLook = (look) =>
    editor.change({ attributes: look === own ? region.attributes : [look].filter(Boolean) });
  const actions = [
    iconButton("lower", "Send backward", () => editor.restack(-1)),
    iconButton("raise", "Bring forward", () => editor.restack(1)),
    iconButton("close", "Delete region", () => editor.remove()),
  ];
  for (const action of actions) action.dataset.key = action.title;
  const controls = el(
    "div",
    { class: "row" },
    menu("Selected object", objects.toSorted(), region.object, (object) =>
      editor.change({ object }),
    ),
    menu("Selected attribute", looks, own, setLook),
    el("div", { class: "steps" }, actions),
  );
  refill(root, [controls, region.strokes && alternatives(editor, region)]);
}

function menu(label, values, chosen, onChoice) {
  const options = values.map(
    (value) => new Option(value || "any colour", value, false, value === chosen),
  );
  const onchange = ({ target }) => onChoice(target.value);
  return el("select", { "aria-label": label, "data-key": label, onchange }, options);
}

function alternatives(editor, { guess, objects, object: current }) {
  const chips = objects.map((object) => {
    const state = { "aria-pressed": object === current, "data-key": `guess ${object}` };
    return el(
      "button",
      { class: "chip", ...state, onclick: () => editor.change({ object }) },
      object,
    );
  });
  const verdict = guess.object
    ? "Looks like"
    : `Looks like “${guess.label}”, which the photo model lacks. Closest:`;
  return el("div", { class: "chips" }, el("span", { class: "hint" }, verdict), chips);
}

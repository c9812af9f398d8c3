import { objectColour, paintColour } from "./colours.js";
import { el, swatch } from "./dom.js";

// With more objects than this, a filter helps.
const FEW = 24;

/** The choice of what the next region is. `onPick` fires when that changes. */
export class Palette {
  constructor(root, { objects, attributes }, onPick, onAdd) {
    const sorted = objects.toSorted();
    const things = sorted.map((name) => choice("object", name, objectColour(name), name));
    const looks = attributes.map((name) => {
      const colour = paintColour(name);
      return choice("attribute", name, colour, colour ? "" : name);
    });
    const filter = el("input", {
      type: "search",
      placeholder: "Filter",
      "aria-label": "Filter objects",
    });
    filter.addEventListener("input", () => {
      const wanted = filter.value.trim().toLowerCase();
      things.forEach(
        (thing, index) => (thing.hidden = !sorted[index].toLowerCase().includes(wanted)),
      );
    });
    const add = el("button", { type: "button", onclick: onAdd }, "Add a region");
    this.form = el(
      "form",
      { class: "stack", onsubmit: (event) => event.preventDefault() },
      el(
        "div",
        { class: "row" },
        el("h2", { class: "spacer unbroken" }, "Next region"),
        objects.length > FEW && filter,
        add,
      ),
      group("Object", things),
      looks.length > 0 &&
        group("Attribute", [choice("attribute", "", null, "any colour"), ...looks]),
    );
    for (const radios of this.form.querySelectorAll("[role=radiogroup]")) {
      radios.querySelector("input").checked = true;
      radios.addEventListener("change", onPick);
    }
    things[sorted.indexOf(objects[0])].firstChild.checked = true;
    root.append(this.form);
  }

  get brush() {
    const chosen = new FormData(this.form);
    return { object: chosen.get("object"), attributes: chosen.getAll("attribute").filter(Boolean) };
  }
}

function group(label, choices) {
  return el("div", { class: "chips palette", role: "radiogroup", "aria-label": label }, choices);
}

function choice(name, value, colour, text) {
  const radio = el("input", { type: "radio", name, value, "aria-label": text || value });
  return el(
    "label",
    { class: text ? "chip" : "chip bare", title: text ? null : value },
    radio,
    colour && swatch(colour),
    text,
  );
}

import { el, icon, iconButton } from "./dom.js";

/** A choice of tools, with undo, redo and clear for a History. */
export class Toolbar {
  /** `tools` maps each tool's name to its label and icon. */
  constructor(history, tools, onTool) {
    this.onTool = onTool;
    this.buttons = Object.entries(tools).map(([value, { label, picture }]) =>
      el("button", { value, onclick: () => this.choose(value) }, icon(picture), label),
    );
    const undo = iconButton("undo", "Undo", () => history.undo());
    const redo = iconButton("redo", "Redo", () => history.redo());
    this.clear = iconButton("bin", "Clear", () => history.push([]));
    const choice = el(
      "div",
      { class: "segments", role: "group", "aria-label": "Tool" },
      this.buttons,
    );
    const steps = el("div", { class: "steps" }, undo, redo, this.clear);
    this.element = el("div", { class: "row toolbar" }, choice, steps);

    const enable = () => {
      undo.disabled = !history.canUndo;
      redo.disabled = !history.canRedo;
      this.clear.disabled = history.items.length === 0;
    };
    enable();
    history.addEventListener("change", enable);
    document.addEventListener("keydown", (event) => this.#shortcut(event, history));
  }

  choose(tool) {
    this.tool = tool;
    for (const button of this.buttons) button.ariaPressed = button.value === tool;
    this.onTool(tool);
  }

  #shortcut(event, history) {
    const isElsewhere = event.target.closest("input[type=text], input[type=search], dialog");
    if (!(event.ctrlKey || event.metaKey) || isElsewhere || !this.element.offsetParent) return;
    const key = event.key.toLowerCase();
    if (key === "z" && !event.shiftKey) history.undo();
    else if (key === "z" || key === "y") history.redo();
    else return;
    event.preventDefault();
  }
}

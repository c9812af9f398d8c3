import { el, svg } from "./dom.js";
import { SIDE, densified, distance } from "./geometry.js";
import { followPointer } from "./gestures.js";
import { History } from "./history.js";
import { VIEW_BOX, inkPaths } from "./ink.js";
import { KEYBOARD_HINT, followKeys } from "./keyboard-pen.js";
import { Toolbar } from "./toolbar.js";

const ERASER_REACH = 0.02;
const TOOLS = {
  pen: { label: "Pen", picture: "pen" },
  erase: { label: "Erase", picture: "erase" },
};

/** A canvas of strokes. `history.items` holds them in drawing order. */
export class Sketchpad {
  history = new History();
  #backdrop = svg("image", { width: SIDE, height: SIDE });
  #ink = svg("g");

  constructor(root, invitation) {
    const label = `Drawing canvas. ${KEYBOARD_HINT}`;
    const attributes = { class: "stage", viewBox: VIEW_BOX, tabindex: 0, role: "application" };
    this.stage = svg("svg", { ...attributes, "aria-label": label }, this.#backdrop, this.#ink);
    this.invitation = el("p", { class: "invitation" }, invitation);
    const toolbar = new Toolbar(this.history, TOOLS, (tool) => (this.stage.dataset.tool = tool));
    this.toolbar = toolbar;
    toolbar.choose("pen");
    const keys = el("p", { class: "hint keys", "aria-hidden": true }, KEYBOARD_HINT);
    root.append(toolbar.element, el("div", { class: "sheet" }, this.stage, this.invitation, keys));

    const begin = () => (toolbar.tool === "pen" ? this.#drawing() : this.#erasing());
    followPointer(this.stage, begin);
    followKeys(this.stage, begin);
    this.history.addEventListener("change", () => {
      if (this.strokes.length === 0) toolbar.choose("pen");
      this.#render();
    });
  }

  get strokes() {
    return this.history.items;
  }

  /** Show a picture until the next change. Undo brings back the strokes that it replaces. */
  showPicture(address) {
    if (this.strokes.length) this.history.push([]);
    this.#backdrop.setAttribute("href", address);
    this.invitation.hidden = true;
    this.toolbar.clear.disabled = false;
  }

  #render(strokes = this.strokes) {
    this.#backdrop.removeAttribute("href");
    this.#ink.replaceChildren(...inkPaths(strokes));
    this.invitation.hidden = strokes.length > 0;
  }

  #drawing() {
    return {
      move: (points) => this.#render([...this.strokes, points]),
      end: (points) => this.history.push([...this.strokes, points]),
      cancel: () => this.#render(),
    };
  }

  #erasing() {
    let spared = this.strokes.map((stroke) => ({ stroke, dots: densified(stroke, ERASER_REACH) }));
    let seen = 1;
    const strokes = () => spared.map(({ stroke }) => stroke);
    return {
      move: (points) => {
        const swept = densified(points.slice(seen - 1), ERASER_REACH);
        const isHit = (dot) => swept.some((point) => distance(point, dot) < ERASER_REACH);
        spared = spared.filter(({ dots }) => !dots.some(isHit));
        seen = points.length;
        this.#render(strokes());
      },
      end: () => spared.length < this.strokes.length && this.history.push(strokes()),
      cancel: () => this.#render(),
    };
  }
}

import { BRUSH_RADIUS, paintedArea } from "./brush.js";
import { regionColour } from "./colours.js";
import { refill, svg } from "./dom.js";
import {
  ARROWS,
  SIDE,
  SMALLEST,
  boxAround,
  clamp,
  corners,
  distance,
  pathData,
  shifted,
  snapped,
} from "./geometry.js";
import { followPointer } from "./gestures.js";
import { History } from "./history.js";
import { inkPaths } from "./ink.js";
import { regionLabels } from "./labels.js";
import { placed, regionName, regionShape } from "./regions.js";

const KEY_STEP = 0.02;
// A drag shorter than this is a click.
const SLIP = 0.015;

/**
 * Regions on a stage, edited by pointer and keyboard. `history.items` holds them from back to front.
 *
 * The options are functions: `tool()` and `brush()` say what a drag does and what it lays down,
 * and `onSelect`, `onDrag(regions)` and `onStroke(points)` report back.
 */
export class LayoutEditor {
  history = new History();
  selected = -1;
  /** Strokes that are shown, and are not yet part of a region. */
  looseInk = [];
  #shapes = svg("g");
  #overlay = svg("g");
  #isRendering = false;

  constructor(stage, options) {
    this.stage = stage;
    this.options = options;
    stage.append(this.#shapes, this.#overlay);
    followPointer(stage, (_, event) => ({
      cancel: () => this.render(),
      ...this.#gesture(event.target),
    }));
    stage.addEventListener("keydown", (event) => this.#onKey(event));
    stage.addEventListener("mousedown", (event) => {
      event.preventDefault(); // or the region underneath would take the focus from a new one
      stage.focus({ preventScroll: true });
    });
    this.#shapes.addEventListener("focusin", ({ target }) => {
      if (!this.#isRendering) this.select(Number(target.dataset.key));
    });
    this.history.addEventListener("change", () => this.render());
  }

  get regions() {
    return this.history.items;
  }

  get selection() {
    return this.regions[this.selected];
  }

  select(index) {
    this.selected = index;
    this.#decorate(this.regions);
    this.options.onSelect();
  }

  commit(regions, selected = this.selected) {
    this.selected = selected;
    this.history.push(regions);
  }

  add(region) {
    this.commit([...this.regions, region], this.regions.length);
  }

  change(changes) {
    this.commit(this.regions.with(this.selected, { ...this.selection, ...changes }));
  }

  remove() {
    this.commit(this.regions.toSpliced(this.selected, 1), -1);
  }

  restack(steps) {
    const target = clamp(this.selected + steps, 0, this.regions.length - 1);
    this.commit(
      this.regions.toSpliced(this.selected, 1).toSpliced(target, 0, this.selection),
      target,
    );
  }

  focusSelection() {
    this.#shapes.children[this.selected]?.focus();
  }

  render(regions = this.regions, ...extras) {
    const shapes = regions.map((region, index) => {
      const [x0, y0, x1, y1] = region.box.map((value) => Math.round(100 * value));
      const label = `${regionName(region)}, ${x0} to ${x1}% across, ${y0} to ${y1}% down`;
      return regionShape(region, {
        "data-key": index,
        tabindex: 0,
        role: "button",
        "aria-label": label,
      });
    });
    this.#isRendering = true;
    refill(this.#shapes, shapes);
    this.#isRendering = false;
    this.#decorate(regions, extras);
  }

  #decorate(regions, extras = []) {
    const box = regions[this.selected]?.box;
    const frame = box ? [svg("path", { class: "frame", d: `${pathData(corners(box))}Z` })] : [];
    const handles = (box ? corners(box) : []).map(([x, y], corner) =>
      svg("circle", { class: "handle", cx: x * SIDE, cy: y * SIDE, r: 11, "data-corner": corner }),
    );
    this.#overlay.replaceChildren(
      ...extras,
      ...inkPaths(this.looseInk),
      regionLabels(regions),
      ...frame,
      ...handles,
    );
  }

  #gesture(target) {
    const tool = this.options.tool();
    const under = Number(target.closest(".region")?.dataset.key ?? -1);
    if (tool === "sketch") return this.#sketching();
    if (target.dataset.corner) return this.#resizing(Number(target.dataset.corner));
    if (tool === "move") return this.#moving(under);
    return tool === "box" ? this.#boxing(under) : this.#painting();
  }

  /** A drag that gives new regions as it goes, and none while it could still be a click. */
  #dragging(regionsFor, selected, onClick = () => {}) {
    let regions = null;
    return {
      move: (points) => {
        if (!regions && distance(points[0], points.at(-1)) < SLIP) return;
        regions = regionsFor(points[0], points.at(-1));
        this.selected = selected;
        this.render(regions);
        this.options.onDrag(regions);
      },
      end: () => (regions ? this.commit(regions) : onClick()),
    };
  }

  /** A function that gives the regions as they are now, with the selected one in another box. */
  #placer() {
    const { regions, selected } = this;
    return (box) => regions.with(selected, placed(regions[selected], box));
  }

  #moving(index) {
    this.select(index);
    if (!this.selection) return { move() {}, end() {} };
    const [place, { box }] = [this.#placer(), this.selection];
    return this.#dragging(([x0, y0], [x1, y1]) => place(shifted(box, x1 - x0, y1 - y0)), index);
  }

  #resizing(corner) {
    const anchor = corners(this.selection.box)[(corner + 2) % 4];
    const place = this.#placer();
    return this.#dragging((_, to) => place(boxAround([anchor, snapped(to)])), this.selected);
  }

  #boxing(under) {
    const added = (...ends) => [
      ...this.regions,
      { ...this.options.brush(), box: boxAround(ends.map(snapped)) },
    ];
    return this.#dragging(added, this.regions.length, () => this.select(under));
  }

  #painting() {
    const brush = this.options.brush();
    const look = {
      class: "paint",
      stroke: regionColour(brush),
      "stroke-width": 2 * BRUSH_RADIUS * SIDE,
    };
    this.select(-1);
    return {
      move: (points) => this.render(this.regions, svg("path", { ...look, d: pathData(points) })),
      end: (points) => {
        const polygon = paintedArea(points);
        this.add({ ...brush, polygon, box: boxAround(polygon) });
      },
    };
  }

  #sketching() {
    return {
      move: (points) => this.render(this.regions, ...inkPaths([points])),
      end: (points) => this.options.onStroke(points),
    };
  }

  #onKey(event) {
    if (!this.selection) return;
    if (event.key in ARROWS) {
      const [dx, dy] = ARROWS[event.key].map((sign) => sign * KEY_STEP);
      const [x0, y0, x1, y1] = this.selection.box;
      const resized = [x0, y0, clamp(x1 + dx, x0 + SMALLEST), clamp(y1 + dy, y0 + SMALLEST)];
      this.commit(this.#placer()(event.shiftKey ? resized : shifted(this.selection.box, dx, dy)));
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.stage.focus();
      this.remove();
    } else if (event.key === "Escape") this.select(-1);
    else return;
    event.preventDefault();
  }
}

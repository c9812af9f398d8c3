// A stage that is drawn on by mouse, pen, finger or keyboard.
//
// A gesture changes nothing until it ends. Meanwhile the state holds its preview, and whatever
// drops that, such as Escape or an undo, cancels it.

/** @import { At, Child, Props } from "../dom.js" */
/** @import { Page, State } from "../state/state.js" */
/** @import { Point, Stroke } from "./geometry.js" */

import { h } from "../dom.js";
import { state, update } from "../state/store.js";
import { ARROWS, distance, onGrid, SIDE, VIEW_BOX } from "./geometry.js";

/**
 * @typedef {object} Gesture Each function gives the changes to the state for the points so far.
 * @property {(points: Stroke) => Partial<State>} preview
 * @property {(points: Stroke) => Partial<State>} end
 *
 * @typedef {(state: State, target: Element) => Gesture} Begin
 *
 * @typedef {object} StageOptions
 * @property {string} label
 * @property {string} tool
 * @property {string | false} invitation
 * @property {Begin} gestureAt
 * @property {(event: KeyboardEvent) => void} [onKey] May take a key before the pen does.
 */

// Closer points than this add nothing to a line.
const FINEST = 0.002;
const KEY_STEP = 0.025;
const KEYBOARD = "keyboard";
export const KEYBOARD_HINT = "Arrow keys move the pen, and Space puts it down and lifts it.";

/** @type {{ device: number | string, gesture: Gesture, points: Stroke } | null} */
let last = null;
/** Arrows that are held together go diagonally. @type {Set<string>} */
const held = new Set();

/** The drag of this device, unless it is over. @param {number | string} device */
const dragOf = (device) => (last?.device === device && state.gesture?.owner === last ? last : null);

/** @param {Point} point @param {Event} event */
const stamped = (point, event) => [
  ...onGrid(point),
  Math.round(performance.timeOrigin + event.timeStamp),
];

/** @param {number | string} device @param {Gesture} gesture @param {Point} point */
function begin(device, gesture, point) {
  last = { device, gesture, points: [point] };
  update({ gesture: { owner: last, preview: gesture.preview([point]) } });
}

/** @param {number | string} device @param {Point[]} points */
function move(device, points) {
  const drag = dragOf(device);
  if (!drag) return;
  for (const point of points)
    if (distance(point, drag.points[drag.points.length - 1]) >= FINEST) drag.points.push(point);
  update({ gesture: { owner: drag, preview: drag.gesture.preview([...drag.points]) } });
}

/** @param {number | string} device */
function end(device, isCancelled = false) {
  const drag = dragOf(device);
  if (drag)
    update({ gesture: null, ...(!isCancelled && drag.gesture.end(drag.points)) }, "editing");
}

/** @param {Begin} gestureAt @returns {Props} */
function pointerListeners(gestureAt) {
  /** @param {PointerEvent} event @param {Element} stage */
  const place = (event, stage) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    return stamped([(event.clientX - left) / width, (event.clientY - top) / height], event);
  };
  return {
    /** @param {At<PointerEvent, SVGElement> & { target: Element }} event */
    onpointerdown(event) {
      if (state.gesture || event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      begin(event.pointerId, gestureAt(state, event.target), place(event, event.currentTarget));
    },
    /** A pen reports many points for each frame. @param {At<PointerEvent, SVGElement>} event */
    onpointermove(event) {
      const events = [...(event.getCoalescedEvents?.() ?? []), event];
      move(
        event.pointerId,
        events.map((one) => place(one, event.currentTarget)),
      );
    },
    onpointerup: (/** @type {PointerEvent} */ event) => end(event.pointerId),
    onpointercancel: (/** @type {PointerEvent} */ event) => end(event.pointerId, true),
    /** Or the region underneath would take the focus. @param {At<MouseEvent, SVGElement>} event */
    onmousedown(event) {
      event.preventDefault();
      const options = { preventScroll: true, focusVisible: false };
      event.currentTarget.focus(options);
    },
  };
}

/** @param {StageOptions} options @returns {Props} */
function keyListeners({ gestureAt, onKey }) {
  return {
    /** @param {At<KeyboardEvent, SVGElement>} event */
    onkeydown(event) {
      if (event.altKey || event.metaKey) return;
      onKey?.(event);
      if (event.defaultPrevented || event.target !== event.currentTarget) return;
      if (Object.hasOwn(ARROWS, event.key)) {
        held.add(event.key);
        const moved = (/** @type {number} */ axis) =>
          [...held].reduce((sum, key) => sum + KEY_STEP * ARROWS[key][axis], state.pen[axis]);
        update({ pen: onGrid([moved(0), moved(1)]) });
        move(KEYBOARD, [stamped(state.pen, event)]);
      } else if (event.key !== " ") return;
      else if (!event.repeat && state.gesture) end(KEYBOARD);
      else if (!event.repeat)
        begin(KEYBOARD, gestureAt(state, event.currentTarget), stamped(state.pen, event));
      event.preventDefault();
    },
    onkeyup: (/** @type {KeyboardEvent} */ event) => held.delete(event.key),
    onblur() {
      held.clear();
      end(KEYBOARD);
    },
  };
}

/**
 * @param {Page} page
 * @param {StageOptions} options
 * @param {Child[]} content
 */
export function stage({ pen: [x, y] }, options, ...content) {
  const { label, tool, invitation, gestureAt } = options;
  const props = {
    id: "stage",
    class: "stage",
    viewBox: VIEW_BOX,
    tabindex: 0,
    role: "application",
    "aria-label": `${label}. ${KEYBOARD_HINT}`,
    "data-tool": tool,
    ...pointerListeners(gestureAt),
    ...keyListeners(options),
  };
  return h(
    "div",
    { class: "sheet" },
    h("svg", props, content, h("circle", { class: "cursor", r: 10, cx: x * SIDE, cy: y * SIDE })),
    invitation && h("p", { class: "invitation" }, invitation),
    h("p", { class: "hint keys", "aria-hidden": true }, KEYBOARD_HINT),
  );
}

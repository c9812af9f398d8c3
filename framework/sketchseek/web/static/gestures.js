import { clamp, distance } from "./geometry.js";

// Closer points than this add nothing to a line.
const FINEST = 0.002;

export const stamped = (x, y, time) => [
  +clamp(x).toFixed(4),
  +clamp(y).toFixed(4),
  Math.round(time),
];

/**
 * Follow one mouse, pen or finger at a time across a stage.
 *
 * `begin(point, event)` returns `{ move, end, cancel }`. The first two get the points so far.
 */
export function followPointer(stage, begin) {
  let drag = null;

  function place(event) {
    const { left, top, width, height } = stage.getBoundingClientRect();
    return stamped((event.clientX - left) / width, (event.clientY - top) / height, event.timeStamp);
  }

  function finish(event, how) {
    if (event.pointerId !== drag?.id) return;
    const { gesture, points } = drag;
    drag = null;
    gesture[how](points);
  }

  stage.addEventListener("pointerdown", (event) => {
    if (drag || event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    const point = place(event);
    drag = { id: event.pointerId, points: [point], gesture: begin(point, event) };
    drag.gesture.move(drag.points);
  });
  stage.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drag?.id) return;
    // A pen reports many points for each frame.
    for (const point of [...(event.getCoalescedEvents?.() ?? []), event].map(place)) {
      if (distance(point, drag.points.at(-1)) >= FINEST) drag.points.push(point);
    }
    drag.gesture.move(drag.points);
  });
  stage.addEventListener("pointerup", (event) => finish(event, "end"));
  stage.addEventListener("pointercancel", (event) => finish(event, "cancel"));
}

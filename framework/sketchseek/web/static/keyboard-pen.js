import { svg } from "./dom.js";
import { ARROWS, SIDE } from "./geometry.js";
import { stamped } from "./gestures.js";

const STEP = 0.025;
export const KEYBOARD_HINT = "Arrow keys move the pen, and Space puts it down and lifts it.";

/** Drive the gestures of `followPointer` from the keyboard. Arrows held together go diagonally. */
export function followKeys(stage, begin) {
  const cursor = svg("circle", { class: "cursor", r: 10, cx: SIDE / 2, cy: SIDE / 2 });
  const held = new Set();
  let point = [0.5, 0.5, 0];
  let drag = null;

  function lift() {
    drag?.gesture.end(drag.points);
    drag = null;
  }

  stage.append(cursor);
  stage.addEventListener("keydown", (event) => {
    if (event.key in ARROWS) {
      held.add(event.key);
      const moved = (axis) =>
        [...held].reduce((sum, key) => sum + STEP * ARROWS[key][axis], point[axis]);
      point = stamped(moved(0), moved(1), event.timeStamp);
      cursor.setAttribute("cx", point[0] * SIDE);
      cursor.setAttribute("cy", point[1] * SIDE);
      drag?.points.push(point);
    } else if (event.key === " " && !event.repeat) {
      point = stamped(point[0], point[1], event.timeStamp);
      if (drag) lift();
      else drag = { points: [point], gesture: begin(point, event) };
    } else return;
    event.preventDefault();
    drag?.gesture.move(drag.points);
  });
  stage.addEventListener("keyup", (event) => held.delete(event.key));
  stage.addEventListener("blur", () => {
    held.clear();
    lift();
  });
}

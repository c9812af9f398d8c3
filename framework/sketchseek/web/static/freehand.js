import { send } from "./api.js";
import { boxAround, gapBetween } from "./geometry.js";

// A stroke further than this from the selected sketch starts another object.
const SAME_OBJECT = 0.15;

/**
 * Give a function that takes strokes drawn on a layout, and makes them regions by recognising them.
 *
 * Strokes are dealt with one at a time, so each is added to the result of the one before.
 */
export function freehand(editor, onError) {
  let queue = Promise.resolve();

  async function absorb(stroke) {
    const { selection } = editor;
    const goesOn = selection?.strokes && gapBetween(selection.box, boxAround(stroke)) < SAME_OBJECT;
    const strokes = [...(goesOn ? selection.strokes : []), stroke];
    const { predictions, objects } = await send("recognize", { strokes });
    if (objects.length === 0)
      throw new Error("The photo model knows none of the sketch model’s categories.");
    const sketch = {
      strokes,
      box: boxAround(strokes.flat()),
      object: objects[0],
      objects,
      guess: predictions[0],
    };
    if (!goesOn) editor.add({ ...sketch, attributes: [] });
    else
      editor.commit(
        editor.regions.map((region) => (region === selection ? { ...region, ...sketch } : region)),
      );
  }

  return (stroke) => {
    editor.looseInk.push(stroke);
    queue = queue
      .then(() => absorb(stroke))
      .catch((error) => onError(error.message))
      .finally(() => {
        editor.looseInk.shift();
        editor.render();
      });
  };
}

// The page's state and its address, which need no browser. Run with `npm test`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { addressOf, changesFor } from "../../framework/sketchseek/web/static/state/address.js";
import { packed, unpacked } from "../../framework/sketchseek/web/static/state/packing.js";
import { changed, initial, travelled } from "../../framework/sketchseek/web/static/state/state.js";

const FRESH = initial({ index: null, limits: { results: 10_000 } }, {});
const AWKWARD = ["a&b=c", "50% *off*", "#1?", "犬 + 🐕", "%2A"];

let seed = 1;
function below(count) {
  seed = (seed * 48271) % 2147483647;
  return seed % count;
}
const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
const stroke = () => some(30, () => [below(1001) / 1000, below(1001) / 1000]);
const word = () => AWKWARD[below(AWKWARD.length)];
const opened = (address) => changed(FRESH, changesFor(FRESH, address));

test("packing keeps every point, and refuses what was cut short", () => {
  for (const strokes of some(200, () => some(5, stroke)))
    assert.deepEqual(unpacked(packed(strokes)), strokes);
  assert.throws(() => unpacked(packed([[[0.9, 0.9]]]).slice(0, -1)), RangeError);
});

test("an address holds the whole search, whatever its words", () => {
  const shape = () => [{ polygon: stroke() }, { strokes: some(3, stroke) }, {}][below(3)];
  const region = () => ({
    object: word(),
    attributes: [word()],
    box: [0.1, 0.25, 0.333, 1],
    ...shape(),
  });
  for (let turn = 0; turn < 50; turn += 1) {
    const works = {
      draw: { drawing: { strokes: some(4, stroke), category: word(), byShape: true } },
      compose: { layout: some(4, region) },
      example: { example: { kind: "upload", id: "0a", name: word() } },
    };
    for (const [view, work] of Object.entries(works)) {
      const filters = { within: word(), after: "2019", before: "", sort: "date" };
      const search = { view, words: word(), filters, shown: 48, viewed: "1b", ...work };
      const { hash } = new URL(addressOf({ ...FRESH, ...search }), "http://localhost/");
      assert.partialDeepStrictEqual(opened(hash), search);
    }
  }
});

test("a damaged address says so, and keeps the work that is there", () => {
  const state = changed(FRESH, { drawing: { ...FRESH.drawing, strokes: [stroke()] } });
  for (const address of ["#draw?ink=!", "#compose?region=AA", "#compose?region=***%25"]) {
    const after = changed(state, changesFor(state, address));
    assert.match(after.problem, /damaged/);
    assert.equal(after.drawing, state.drawing);
  }
});

test("undo and redo walk the edits of one work, as a list with a cursor does", () => {
  let [state, edits, at] = [FRESH, [FRESH.layout], 0];
  for (let turn = 0; turn < 150; turn += 1) {
    const step = ["edit", "past", "future", "elsewhere"][below(4)];
    if (step === "edit") {
      edits = [...edits.slice(0, ++at), [{ id: `${turn}` }]];
      state = changed(state, { layout: edits[at] });
    } else if (step === "elsewhere") {
      state = changed(state, { drawing: { ...state.drawing, strokes: [stroke()] } });
    } else {
      state = changed(state, travelled(state, "layout", step));
      at = Math.min(Math.max(at + (step === "past" ? -1 : 1), 0), edits.length - 1);
    }
    assert.equal(state.layout, edits[at]);
  }
});

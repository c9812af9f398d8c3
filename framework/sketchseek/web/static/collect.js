// Collect: ask for a category, and save the drawing with its stroke order (Eitz 2012, 3.2).

import { get, send } from "./api.js";
import { parts } from "./dom.js";
import { SIDE } from "./geometry.js";
import { Latest } from "./latest.js";
import { Review } from "./review.js";
import { Sketchpad } from "./sketchpad.js";

export function collectView(root) {
  const ui = parts(root);
  const pad = new Sketchpad(ui.pad, "Outlines only, with nothing around the object");
  const showProblem = (message) => (ui.problem.textContent = message);
  const latest = new Latest(ui.categories, showProblem);
  const review = new Review(ui.review, () => count());
  let counts = {};
  let isSaving = false;

  function count(then = () => {}) {
    latest.run(
      (signal) => get("collection", {}, signal),
      (reply) => {
        counts = reply.counts;
        ui.categories.replaceChildren(...Object.keys(counts).map((name) => new Option(name)));
        review.showCounts(reply);
        then();
      },
    );
  }

  /** One of the categories with the fewest drawings, so that the set grows evenly. */
  function prompt() {
    const others = Object.keys(counts).filter((name) => name !== category());
    const fewest = Math.min(...others.map((name) => counts[name]));
    const neediest = others.filter((name) => counts[name] === fewest);
    ui.category.value = neediest[Math.floor(Math.random() * neediest.length)] ?? ui.category.value;
    enable();
  }

  /** What was typed, spelled as the known category that differs from it only in case. */
  function category() {
    const typed = ui.category.value.trim();
    return Object.keys(counts).find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed;
  }

  function enable() {
    ui.save.disabled = isSaving || pad.strokes.length === 0 || !category();
  }

  async function save() {
    const [name, drawn] = [category(), pad.strokes];
    const start = drawn[0][0][2];
    const strokes = drawn.map((stroke) =>
      stroke.map(([x, y, time]) => [...[x, y].map((v) => +(v * SIDE).toFixed(1)), time - start]),
    );
    isSaving = true;
    enable();
    try {
      await send("collection/drawings", { category: name, strokes });
      ui.saved.textContent = `Saved as ${name}.`;
      if (pad.strokes === drawn) pad.history.push([]);
      if (!ui.stay.checked) prompt();
      review.show(name);
      count();
    } catch (error) {
      showProblem(error.message);
    }
    isSaving = false;
    enable();
  }

  pad.history.addEventListener("change", () => {
    showProblem("");
    enable();
  });
  ui.category.addEventListener("input", () => {
    ui.stay.checked = true;
    enable();
  });
  ui.skip.addEventListener("click", prompt);
  ui.save.addEventListener("click", save);
  count(() => category() || prompt());
  return {};
}

// Compose: a layout of labelled regions, with results that follow it (Siddiquie 2014, Fig. 1).

import { send } from "./api.js";
import { parts } from "./dom.js";
import { freehand } from "./freehand.js";
import { inspect } from "./inspector.js";
import { LayoutEditor } from "./layout-editor.js";
import { Palette } from "./palette.js";
import { forServer } from "./regions.js";
import { Results } from "./results.js";
import { Toolbar } from "./toolbar.js";

const TOOLS = {
  box: { label: "Box", picture: "box", hint: "Pick an object, and drag out a box for it." },
  paint: {
    label: "Paint",
    picture: "paint",
    hint: "Pick an object, and paint it. A loop is filled in.",
  },
  sketch: {
    label: "Sketch",
    picture: "pen",
    hint: "Draw an object in its place. Press Sketch again for the next.",
  },
  move: {
    label: "Move",
    picture: "move",
    hint: "Drag a region or its corners. Arrow keys move it; with Shift they resize it.",
  },
};

export function composeView(root, app) {
  const ui = parts(root);
  const results = new Results(ui.results, app, "Photos follow the layout as you make it.");
  const editor = new LayoutEditor(ui.stage, {
    tool: () => toolbar.tool,
    brush: () => palette.brush,
    onSelect: () => inspect(ui.inspector, editor, app.about.index),
    // One request at a time during a drag, or none would ever get to finish.
    onDrag: (regions) => results.busy || search(regions),
    onStroke: (stroke) => addStroke(stroke),
  });
  const addStroke = freehand(editor, (message) => (ui.problem.textContent = message));
  const toolbar = new Toolbar(editor.history, TOOLS, (tool) => {
    ui.stage.dataset.tool = tool;
    ui.hint.textContent = TOOLS[tool].hint;
    if (tool === "sketch") editor.select(-1);
  });
  const onPick = () => toolbar.tool === "paint" || toolbar.choose("box");
  const palette = new Palette(ui.palette, app.about.index, onPick, () => {
    editor.add({ ...palette.brush, box: [0.3, 0.3, 0.7, 0.7] });
    toolbar.choose("move");
    editor.focusSelection();
  });

  function search(layout) {
    const regions = layout.map(forServer);
    if (regions.length === 0) results.clear();
    else
      results.search("Photos like this layout", (paging, signal) =>
        send("search/layout", { regions, ...paging }, signal),
      );
  }

  editor.history.addEventListener("change", () => {
    ui.problem.textContent = "";
    inspect(ui.inspector, editor, app.about.index);
    search(editor.regions);
  });
  ui.toolbar.replaceWith(toolbar.element);
  toolbar.choose("box");
  editor.select(-1);

  return {
    /** The layout that this replaces can be had back by undo. */
    edit(regions) {
      editor.commit(regions, -1);
      toolbar.choose("move");
    },
  };
}

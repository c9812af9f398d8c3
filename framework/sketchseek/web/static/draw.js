// Draw: the likeliest categories after every stroke, and photos of any of them (Eitz 2012, 8).

import { send, upload } from "./api.js";
import { el, icon, parts, refill } from "./dom.js";
import { acceptFiles, previewer } from "./file-input.js";
import { onStage } from "./geometry.js";
import { savePng, saveSvg } from "./ink.js";
import { Latest } from "./latest.js";
import { Results } from "./results.js";
import { Sketchpad } from "./sketchpad.js";

export function drawView(root, app) {
  const ui = parts(root);
  const pad = new Sketchpad(ui.pad, "Draw one object here, or drop a file");
  const results = new Results(ui.results, app, "Click a guess to find photos of it.");
  const latest = new Latest(ui.guesses, (message) => (ui.problem.textContent = message));
  const preview = previewer();
  const byShape = el("input", { type: "checkbox", onchange: () => search(searched) });
  results.options.prepend(el("label", { class: "check" }, byShape, "Shaped like mine"));
  let searched = null;
  let name = "sketch";

  function showGuesses(guesses) {
    const [high, low] = [guesses[0]?.score, app.about.probabilities ? 0 : guesses.at(-1)?.score];
    refill(
      ui.guesses,
      guesses.map((guess) =>
        el("li", {}, guessButton(guess, (guess.score - low) / (high - low || 1))),
      ),
    );
    ui.waiting.hidden = guesses.length > 0;
    ui.verdict.replaceChildren(
      ...(guesses.length ? ["Looks like ", el("strong", {}, guesses[0].label)] : ["Guesses"]),
    );
    name = guesses[0]?.label ?? "sketch";
  }

  function guessButton(guess, strength) {
    const score = app.about.probabilities ? percent(guess.score) : guess.score.toFixed(2);
    return el(
      "button",
      {
        title: guess.object ? `${guess.label}: find photos` : guess.label,
        "data-key": guess.label,
        style: { "--strength": strength },
        onclick: () => search(guess),
      },
      el("span", { class: "name" }, guess.label),
      guess.object && icon("search"),
      el("span", { class: "score" }, score),
    );
  }

  function search(guess) {
    searched = guess;
    const { label: category, object } = guess;
    if (!object) {
      results.clear(
        `The photo model does not know “${category}”. Guesses with a magnifier can be searched.`,
      );
    } else {
      const strokes = byShape.checked && pad.strokes.length ? pad.strokes : null;
      const title = `Photos of “${object}”${object === category ? "" : `, for ${category}`}`;
      results.search(title, (paging, signal) =>
        send("search/category", { category, strokes, ...paging }, signal),
      );
    }
    if (matchMedia("(max-width: 860px)").matches) ui.results.scrollIntoView({ block: "center" });
  }

  pad.history.addEventListener("change", () => {
    const { strokes } = pad;
    ui.problem.textContent = "";
    ui.saveSvg.disabled = ui.savePng.disabled = byShape.disabled = strokes.length === 0;
    if (strokes.length) {
      latest.run(
        (signal) => send("recognize", { strokes }, signal),
        (reply) => showGuesses(reply.predictions),
      );
    } else {
      latest.cancel();
      showGuesses([]);
      results.clear();
    }
  });

  acceptFiles(root, ui, app.about.limits.upload_bytes, (file) =>
    latest.run(
      (signal) => upload("recognize", file, {}, signal),
      ({ predictions, strokes }) => {
        if (strokes) pad.history.push(onStage(strokes));
        else pad.showPicture(preview(file));
        showGuesses(predictions);
      },
    ),
  );
  ui.saveSvg.addEventListener("click", () => saveSvg(pad.strokes, name));
  ui.savePng.addEventListener("click", () => savePng(pad.strokes, name));
  byShape.disabled = true;
  showGuesses([]);
  return {};
}

function percent(share) {
  return share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

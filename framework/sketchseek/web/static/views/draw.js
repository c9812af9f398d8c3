// Draw: the likeliest categories after every stroke, and photos of the drawing (Eitz 2012, 8).

/** @import { Stroke } from "../canvas/geometry.js" */
/** @import { Answer } from "../server/answers.js" */
/** @import { Guess, Guesses } from "../server/replies.js" */
/** @import { Page, State } from "../state/state.js" */

import { untimed } from "../canvas/geometry.js";
import { savePng, saveSvg } from "../canvas/ink.js";
import { h } from "../dom.js";
import { guessesAt } from "../server/questions.js";
import { BLANK } from "../state/state.js";
import { state, update } from "../state/store.js";
import { percent, sentence } from "../words.js";
import { alertLine, button, checkbox, failure, icon, noticeLine } from "./controls.js";
import { fileButton, fileNotice } from "./files.js";
import { results } from "./results.js";
import { searchBox } from "./search-box.js";
import { sketchpad } from "./sketchpad.js";

// How many guesses show at first, where photos need the room.
const FEW = 8;
// For scores that are not probabilities, from the last guess's up to the best's.
const STRENGTHS = ["far", "weak", "fair", "close"];

/** @param {Partial<State["drawing"]>} changes */
const change = (changes) => update({ drawing: { ...state.drawing, ...changes } });

/** @param {State} state @param {Stroke[]} strokes */
function withStrokes({ drawing }, strokes) {
  const lines = strokes.map((stroke) => (stroke[0].length > 2 ? untimed(stroke) : stroke));
  return { drawing: lines.length ? { ...drawing, strokes: lines } : BLANK.drawing };
}

/** @param {Page} page */
export function drawView(page) {
  const { strokes, category, byShape } = page.drawing;
  const answer = guessesAt("guesses", strokes);
  const name = category ?? answer.value?.predictions[0].label ?? "sketch";
  const isDrawn = strokes.length > 0;
  return [
    h(
      "div",
      { class: "bench" },
      sketchpad(page, "drawing", "Draw one object here, or drop a file", withStrokes),
      h(
        "div",
        { class: "row" },
        fileButton("Open a file"),
        h("span", { class: "spacer" }),
        button("Save SVG", isDrawn && (() => saveSvg(strokes, name))),
        button("Save PNG", isDrawn && (() => savePng(strokes, name))),
      ),
      alertLine(page.problem),
      noticeLine(fileNotice(page)),
    ),
    h(
      "div",
      { class: "answer" },
      searchBox(page, "Add words, such as “in the snow”"),
      guesses(page, answer),
      results(
        page,
        "Photos of what you draw appear here.",
        page.about.index?.by_shape &&
          isDrawn &&
          checkbox("Shaped like mine", byShape, (byShape) => change({ byShape })),
      ),
    ),
  ];
}

/** @param {Page} page @param {Answer<Guesses>} answer */
function guesses({ about, drawing: { category }, showsAllGuesses }, { value, error, busy }) {
  const all = value?.predictions ?? [];
  // A model for any words can search for every guess, so none needs a mark.
  const isListed = !about.index?.any_words;
  const canFold = about.index !== null && all.length > FEW;
  const [high, low] = [all[0]?.score, about.probabilities ? 0 : (all.at(-1)?.score ?? 0)];
  const items = all.slice(0, canFold && !showsAllGuesses ? FEW : undefined).map((guess, rank) => {
    const strength = (guess.score - low) / (high - low || 1);
    const word = rank ? STRENGTHS[Math.round(strength * (STRENGTHS.length - 1))] : "best";
    const score = about.probabilities ? percent(guess.score) : word;
    return h("li", { key: guess.label }, guessButton(guess, score, strength, category, isListed));
  });
  const best = all[0] && h("strong", {}, all[0].label);
  const verdict = value?.doubt ? sentence(value.doubt) : best ? ["Looks like ", best] : "Guesses";
  const fold = () => update({ showsAllGuesses: !showsAllGuesses });
  return h(
    "section",
    { class: "stack", "aria-label": "Guesses", "aria-busy": busy },
    h(
      "div",
      { class: "row head" },
      h("h2", { class: "verdict", "aria-live": "polite" }, verdict),
      category &&
        button([`Only ${category}`, icon("close")], () => change({ category: null }), {
          class: "chip on",
        }),
      canFold &&
        button(showsAllGuesses ? "Fewer guesses" : "More guesses", fold, { class: "link" }),
    ),
    failure(error) ??
      (items.length
        ? h("ol", { class: "guesses" }, items)
        : h("p", { class: "empty low" }, "The likeliest categories appear after every stroke.")),
  );
}

/**
 * @param {Guess} guess @param {string} score @param {number} strength
 * @param {string | null} chosen @param {boolean} isListed
 */
function guessButton({ label, object }, score, strength, chosen, isListed) {
  const content = [
    h("span", { class: "name" }, label),
    object && isListed && icon("search"),
    h("span", { class: "score" }, score),
  ];
  const look = { class: "guess", style: { "--strength": strength } };
  if (!object) return h("span", { ...look, title: label }, content);
  return button(content, () => change({ category: label === chosen ? null : label }), {
    ...look,
    title: `${label}: find only these`,
    "aria-pressed": label === chosen,
  });
}

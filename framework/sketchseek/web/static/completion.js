import { el } from "./dom.js";

const MOST = 8;
// The most words in a phrase, as in "traffic light".
const LONGEST = 4;

/** Offer the ends of the phrase being typed into an input. `phrases` maps each to its kind. */
export function complete(input, phrases) {
  const list = el("ul", {
    id: "completions",
    class: "completions",
    role: "listbox",
    "aria-label": "Completions",
  });
  let offers = [];
  let active = 0;

  function show(next, position = 0) {
    [offers, active] = [next, position];
    const options = offers.map((offer, index) => {
      const state = {
        id: `completion-${index}`,
        role: "option",
        "aria-selected": index === active,
      };
      return el(
        "li",
        { ...state, onclick: () => accept(offer) },
        offer.phrase,
        el("small", {}, phrases.get(offer.phrase)),
      );
    });
    list.replaceChildren(...options);
    list.hidden = offers.length === 0;
    input.ariaExpanded = !list.hidden;
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  function accept({ phrase, start }) {
    const restOfWord = input.value.slice(input.selectionStart).match(/^[^\s,;]* ?/)[0];
    input.setRangeText(`${phrase} `, start, input.selectionStart + restOfWord.length, "end");
    input.dispatchEvent(new Event("input"));
  }

  input.addEventListener("input", () =>
    show(offersFor(input.value.slice(0, input.selectionStart), [...phrases.keys()])),
  );
  input.addEventListener("blur", () => show([]));
  input.addEventListener("click", () => show([]));
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: offers.length - 1 }[event.key];
    if (step !== undefined) show(offers, (active + step) % offers.length);
    else if (event.key === "Enter" || (event.key === "Tab" && !event.shiftKey))
      accept(offers[active]);
    else {
      if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) show([]);
      return;
    }
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the input keeps the focus
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  show([]);
}

/** The phrases that the last words could begin. One that is already whole comes first. */
function offersFor(typed, phrases) {
  if (!/[^\s,;]$/.test(typed)) return [];
  const starts = [...typed.matchAll(/[^\s,;]+/g)].map((word) => word.index).slice(-LONGEST);
  const offers = starts.flatMap((start) => {
    const stem = typed.slice(start).toLowerCase();
    const matching = phrases.filter((phrase) => phrase.toLowerCase().startsWith(stem));
    return matching.sort((a, b) => a.length - b.length).map((phrase) => ({ phrase, start }));
  });
  const isFinished =
    offers.length === 1 && offers[0].start + offers[0].phrase.length === typed.length;
  return isFinished ? [] : offers.slice(0, MOST);
}

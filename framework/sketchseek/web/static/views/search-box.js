// The words of a search.

/** @import { At, FieldEvent } from "../dom.js" */
/** @import { IndexFacts } from "../server/replies.js" */
/** @import { Page } from "../state/state.js" */
/** @import { Offer } from "./completion.js" */

import { focusSoon, h } from "../dom.js";
import { askFailuresAgain } from "../server/answers.js";
import { endStep } from "../state/session.js";
import { takesWords } from "../state/state.js";
import { state, update } from "../state/store.js";
import { tidied } from "../words.js";
import { complete, offersFor } from "./completion.js";
import { icon, iconButton } from "./controls.js";

// A model that takes any words would run its networks on every half word.
const PAUSE_MS = { known: 200, any: 350 };
const NONE = -1;

let timer = 0;

/** The words become the search, and what is typed stays as it is. */
function searchTyped() {
  const { typed, completion } = state;
  update({ words: tidied(typed), typed, completion }, "typing");
}

/** @param {string} typed */
export function submit(typed) {
  clearTimeout(timer);
  update({ words: tidied(typed), typed, completion: null }, "typing");
  endStep();
  askFailuresAgain();
}

/** @param {FieldEvent} event */
function oninput({ currentTarget: { value, selectionStart } }) {
  update({ typed: value, completion: { caret: selectionStart ?? 0, active: NONE } });
  clearTimeout(timer);
  timer = setTimeout(searchTyped, PAUSE_MS[state.about.index?.any_words ? "any" : "known"]);
}

const closeOffers = () => update({ completion: null });

/** Enter takes an offer only once the arrows have chosen it.
 * @param {At<KeyboardEvent, HTMLInputElement>} event @param {Offer[]} offers
 */
function onKey(event, offers) {
  const { completion } = state;
  const [key, active] = [event.key, completion?.active ?? NONE];
  if (event.isComposing) return;
  if (key === "Enter" && !offers[active]) submit(event.currentTarget.value);
  else if (!completion || offers.length === 0) return;
  else if (key === "Enter" || (key === "Tab" && !event.shiftKey))
    complete(event.currentTarget, offers[active] ?? offers[0]);
  else if (key === "ArrowDown" || key === "ArrowUp") {
    const next = key === "ArrowDown" ? active + 1 : Math.max(active, 0) - 1 + offers.length;
    update({ completion: { ...completion, active: next % offers.length } });
  } else {
    if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) closeOffers();
    return;
  }
  event.preventDefault();
}

/** @param {Page} page @param {string} placeholder */
export function searchBox(page, placeholder) {
  if (!takesWords(page)) return null;
  const { typed, completion } = page;
  const index = /** @type {IndexFacts} */ (page.about.index);
  const offers = completion ? offersFor(index, typed.slice(0, completion.caret)) : [];
  const active = completion?.active ?? NONE;
  const combobox = !index.any_words && {
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-controls": "completions",
    "aria-expanded": offers.length > 0,
    "aria-activedescendant": offers[active] ? `completion-${active}` : null,
  };
  const clear = () => {
    submit("");
    focusSoon("words");
  };
  return h(
    "div",
    { class: "query", role: "search" },
    icon("search"),
    h("input", {
      id: "words",
      type: "text",
      value: typed,
      placeholder,
      "aria-label": page.view === "type" ? "Describe a photo" : "Add words",
      maxlength: 1000,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: "search",
      ...combobox,
      oninput,
      onblur: closeOffers,
      onclick: closeOffers,
      onkeydown: (/** @type {At<KeyboardEvent, HTMLInputElement>} */ event) => onKey(event, offers),
    }),
    typed && iconButton("close", "Clear the words", clear),
    combobox && offerList(offers, active),
  );
}

/** @param {Offer[]} offers @param {number} active */
function offerList(offers, active) {
  const input = () => /** @type {HTMLInputElement} */ (document.getElementById("words"));
  const options = offers.map((offer, n) =>
    h(
      "li",
      {
        id: `completion-${n}`,
        role: "option",
        "aria-selected": n === active,
        onclick: () => complete(input(), offer),
      },
      offer.phrase,
      h("small", {}, offer.kind),
    ),
  );
  const props = {
    id: "completions",
    class: "completions",
    role: "listbox",
    "aria-label": "Completions",
    hidden: offers.length === 0,
    onmousedown: (/** @type {Event} */ event) => event.preventDefault(), // the input keeps the focus
  };
  return h("ul", props, options);
}

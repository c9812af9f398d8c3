// Small parts that several views have.

/** @import { Child, FieldEvent, Props } from "../dom.js" */

import { h } from "../dom.js";
import { causeOf, Refusal } from "../server/api.js";
import { update } from "../state/store.js";
import { sentence } from "../words.js";

const ICONS = {
  pen: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  erase: "M9 20l-5-5L14 5l6 6-9 9zM9 10l6 6M9 20h11",
  undo: "M9 5l-5 5 5 5M4 10h11a4.5 4.5 0 010 9h-3",
  redo: "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 000 9h3",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  move: "M6 4l13 8-6 2-3 6z",
  box: "M4 6h16v12H4z",
  paint: "M20 4l-9 8 2 2 7-10M10 14c-4-1-3 5-6 5 4 2 8 0 8-3",
  sketch: "M3 16c3-10 8-12 7-6s-2 9 2 6 4-7 5-4 1 4 4 3",
  search: "M16 10.5a5.5 5.5 0 11-11 0 5.5 5.5 0 0111 0M14.5 14.5L20 20",
  filter: "M4 7h16M7 12h10M10 17h4",
  photo: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 4M15.5 9h.01",
  words: "M5 7V5h14v2M12 5v14M9 19h6",
  layout: "M4 5h9v7H4zM11 15h9v4h-9zM16 5h4v7h-4zM4 15h4v4H4z",
  stack: "M4 9l8-5 8 5-8 5zM4 14l8 5 8-5",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  save: "M12 4v11M7 11l5 5 5-5M5 20h14",
  previous: "M14 6l-6 6 6 6",
  next: "M10 6l6 6-6 6",
  close: "M6 6l12 12M18 6L6 18",
  raise: "M12 19V6M6 11l6-6 6 6",
  lower: "M12 5v13M6 13l6 6 6-6",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export function icon(name) {
  const frame = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true };
  return h("svg", frame, h("path", { d: ICONS[name] }));
}

/**
 * One that cannot be used stays in the order of Tab, so that using it up does not lose the focus.
 * @param {Child} label @param {(() => unknown) | false | null} action @param {Props} props
 */
export function button(label, action, props = {}) {
  const state = { type: "button", "aria-disabled": action ? null : true, onclick: action || null };
  return h("button", { ...state, ...props }, label);
}

/** @param {Icon} name @param {string} label @param {(() => unknown) | false} action */
export function iconButton(name, label, action) {
  return button(icon(name), action, { class: "square", "aria-label": label, title: label });
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} onChange */
export function checkbox(label, checked, onChange) {
  const onchange = (/** @type {FieldEvent} */ event) => onChange(event.currentTarget.checked);
  return h("label", { class: "check" }, h("input", { type: "checkbox", checked, onchange }), label);
}

/**
 * @param {string} label @param {string[][]} options Each is a value and its name.
 * @param {string} value @param {(value: string) => void} onChoice
 */
export function menu(label, options, value, onChoice) {
  const onchange = (/** @type {FieldEvent} */ event) => onChoice(event.currentTarget.value);
  return h(
    "select",
    { "aria-label": label, value, onchange },
    options.map(([own, name = own]) => h("option", { key: own, value: own }, name)),
  );
}

/** It takes effect on Enter, or when it is left.
 * @param {string} value @param {(value: string) => void} onChange @param {Props} props
 */
export function textField(value, onChange, props) {
  const onchange = (/** @type {FieldEvent} */ event) => onChange(event.currentTarget.value.trim());
  return h("input", { type: "text", autocomplete: "off", value, onchange, ...props });
}

/** @param {string} colour */
export const swatch = (colour) => h("span", { class: "swatch", style: { "--colour": colour } });

/** @param {string} text */
export const alertLine = (text) => h("p", { class: "problem", role: "alert" }, text);

/** @param {string} text */
export const noticeLine = (text) => h("p", { class: "hint", role: "status" }, text);

/** A refusal is an answer like any other, as to half a word. @param {unknown} error */
export function failure(error) {
  if (!error) return null;
  if (!(error instanceof Refusal)) return alertLine(causeOf(error));
  return h("p", { class: "refusal", role: "status" }, sentence(causeOf(error)));
}

/** @param {string} text @param {Element | null} shown Is selected where copying is not allowed. */
export async function copy(text, shown) {
  try {
    await navigator.clipboard.writeText(text);
    update({ notice: "Copied." });
  } catch {
    // Browsers keep the clipboard from plain HTTP on any host but loopback.
    if (shown) getSelection()?.selectAllChildren(shown);
    update({ notice: "Selected. Press Ctrl+C or ⌘C to copy it." });
  }
}

/** @param {string[]} lines */
export const commands = (...lines) => h("pre", {}, lines.join("\n"));

// Lines as short text for an address: each coordinate's step from the last, five bits to a letter.

/** @import { Stroke } from "../canvas/geometry.js" */

import { GRID, remembered } from "../canvas/geometry.js";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
// A letter from here on is followed by another of the same number.
const MORE = 32;

/** @param {Stroke[]} lines */
export function packed(lines) {
  return lines.map((line) => packedLine(line)).join(".");
}

/** Throws on text that `packed` cannot have made. @param {string} text */
export function unpacked(text) {
  return text ? text.split(".").map(unpackedLine) : [];
}

const packedLine = remembered((/** @type {Stroke} */ line) => {
  const values = line.flatMap(([x, y]) => [Math.round(x * GRID), Math.round(y * GRID)]);
  let text = "";
  for (const [n, value] of values.entries()) {
    const step = value - (values[n - 2] ?? 0);
    let rest = step < 0 ? -2 * step - 1 : 2 * step;
    for (; rest >= MORE; rest = Math.floor(rest / MORE)) text += LETTERS[MORE + (rest % MORE)];
    text += LETTERS[rest];
  }
  return text;
});

/** @param {string} text @returns {Stroke} */
function unpackedLine(text) {
  const digits = [...text].map((letter) => LETTERS.indexOf(letter));
  /** @type {number[]} */
  const values = [];
  let [number, weight] = [0, 1];
  for (const digit of digits) {
    number += (digit % MORE) * weight;
    weight *= MORE;
    if (digit >= MORE) continue;
    values.push((values.at(-2) ?? 0) + (number % 2 ? -(number + 1) / 2 : number / 2));
    [number, weight] = [0, 1];
  }
  const isWhole = values.length > 0 && values.length % 2 === 0 && weight === 1;
  if (!isWhole || digits.includes(-1) || !values.every((value) => value >= 0 && value <= GRID))
    throw new RangeError("not a packed line");
  return values.flatMap((x, n) => (n % 2 ? [] : [[x / GRID, values[n + 1] / GRID]]));
}

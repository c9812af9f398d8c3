// The colours that regions are shown in.

/** @type {Record<string, string>} */
const NATURAL = {
  sky: "#8ec5f2",
  sea: "#2f7fc1",
  river: "#4aa3c7",
  water: "#3f92cc",
  grass: "#7cc15a",
  field: "#b4c75a",
  tree: "#2f8a4c",
  plant: "#55ab78",
  mountain: "#9a8672",
  rock: "#857d78",
  sand: "#e6cd92",
  desert: "#e0b570",
  road: "#7d8491",
  sidewalk: "#b6b9c2",
  building: "#c98a6b",
  house: "#c98a6b",
  car: "#a564d6",
  person: "#ef7f9c",
  sun: "#f6c445",
  snow: "#dfe8f0",
};

// Softer than the CSS colours of the same names, so that labels stay readable on them.
/** @type {Record<string, string>} */
const PAINTS = {
  black: "#26282e",
  blue: "#3568e0",
  brown: "#8d5a36",
  grey: "#92969e",
  green: "#37a04f",
  orange: "#f28a2b",
  pink: "#f490bb",
  purple: "#8b4fc9",
  red: "#de3b3b",
  white: "#f4f4f2",
  yellow: "#f3d03e",
};

/** @param {string} attribute */
export const paintColour = (attribute) =>
  Object.hasOwn(PAINTS, attribute) ? PAINTS[attribute] : null;

/** @param {string} name */
export function objectColour(name) {
  if (Object.hasOwn(NATURAL, name)) return NATURAL[name];
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 7);
  return `hsl(${(hash * 137.5) % 360} 55% 60%)`;
}

/** @param {{ object: string, attributes: string[] }} region */
export function regionColour({ object, attributes }) {
  return attributes.map(paintColour).find(Boolean) ?? objectColour(object);
}

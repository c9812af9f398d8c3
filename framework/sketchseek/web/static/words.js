// Numbers and names as they are said.

/** @param {number} count */
export const numeral = (count) => count.toLocaleString("en");

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${numeral(count)} ${count === 1 ? noun : plural}`;

/** @param {number} share */
export const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const tidied = (text) => text.trim().replace(/\s+/g, " ");

/** @param {{ object: string, attributes: string[] }} thing */
export const thingName = ({ object, attributes }) => [...attributes, object].join(" ");

/** Each name once, with its count if it repeats. @param {string[]} names */
export function tally(names) {
  return [...Map.groupBy(names, (name) => name)]
    .map(([name, { length }]) => (length > 1 ? `${length} × ${name}` : name))
    .join(", ");
}

/** The folder and the name of a file, on any system. @param {string} path */
export function splitPath(path) {
  const at = path.lastIndexOf(path.startsWith("/") ? "/" : "\\");
  return { folder: path.slice(0, at) || "/", name: path.slice(at + 1) };
}

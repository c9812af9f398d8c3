// The ends of the phrase that is being typed, for a model with a fixed list of words.

/** @import { IndexFacts } from "../server/replies.js" */

/** @typedef {{ phrase: string, kind: string, start: number }} Offer */

const MOST = 8;
// The most words in a phrase, as in "traffic light".
const LONGEST = 4;
const JOINING = ["a", "an", "and", "the"];

/** @param {IndexFacts} index */
export const wordsByKind = ({ objects, attributes, relations }) =>
  Object.entries({ object: objects, attribute: attributes, relation: relations }).filter(
    ([, names]) => names.length,
  );

/** The phrases that the last words could begin, the shortest first.
 * @param {IndexFacts} index @param {string} typed @returns {Offer[]}
 */
export function offersFor(index, typed) {
  if (index.any_words || !/[^\s,;]$/.test(typed)) return [];
  const phrases = [
    ...JOINING.map((phrase) => ({ phrase, kind: "" })),
    ...wordsByKind(index).flatMap(([kind, names]) => names.map((phrase) => ({ phrase, kind }))),
  ].sort((a, b) => a.phrase.length - b.phrase.length);
  const starts = [...typed.matchAll(/[^\s,;]+/g)].map((word) => word.index).slice(-LONGEST);
  const offers = starts.flatMap((start) => {
    const stem = typed.slice(start).toLowerCase();
    const matching = phrases.filter(({ phrase }) => phrase.toLowerCase().startsWith(stem));
    return matching.map((one) => ({ ...one, start }));
  });
  const isFinished =
    offers.length === 1 && offers[0].start + offers[0].phrase.length === typed.length;
  return isFinished ? [] : offers.slice(0, MOST);
}

/** @param {HTMLInputElement} input @param {Offer} offer */
export function complete(input, { phrase, start }) {
  const caret = input.selectionStart ?? input.value.length;
  const restOfWord = input.value.slice(caret).match(/^[^\s,;]* ?/)?.[0] ?? "";
  input.setRangeText(`${phrase} `, start, caret + restOfWord.length, "end");
  input.dispatchEvent(new Event("input"));
}

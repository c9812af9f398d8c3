// What the page reads of the server's replies. /api/openapi.json describes them in full.

/** @import { Box, Stroke } from "../canvas/geometry.js" */

/**
 * @typedef {object} IndexFacts
 * @property {string[]} forms
 * @property {string[]} forms_with_text
 * @property {boolean} any_words
 * @property {boolean} sketch_regions
 * @property {boolean} by_shape
 * @property {boolean} text_as_layouts
 * @property {string[]} objects
 * @property {string[]} attributes
 * @property {string[]} relations
 * @property {string[]} examples
 *
 * @typedef {object} About
 * @property {string} started
 * @property {string[]} categories
 * @property {boolean} probabilities
 * @property {IndexFacts | null} index
 * @property {boolean} collects
 * @property {Record<"upload_bytes" | "strokes" | "points" | "page" | "results", number>} limits
 *
 * @typedef {object} Status
 * @property {string} started
 * @property {number | null} photos
 * @property {string | null} revision
 * @property {{ done: number, total: number, seconds_left: number | null } | null} building
 *
 * @typedef {{ label: string, score: number, object: string | null }} Guess
 * @typedef {object} Guesses
 * @property {Guess[]} predictions
 * @property {string[]} objects
 * @property {string | null} doubt
 * @property {Stroke[]} lines
 *
 * @typedef {{ object: string, attributes: string[], box: Box }} Match
 * @typedef {{ object: string, attributes: string[], box: Box, polygon: Stroke | null }} SeenRegion
 * @typedef {object} Photo
 * @property {string} id
 * @property {string} path
 * @property {number} score
 * @property {Match[]} matches
 * @property {string[]} missing
 * @property {boolean} partial
 * @property {string[]} named
 * @property {string | null} date
 * @property {string[]} copies
 *
 * @typedef {object} Results
 * @property {Photo[]} results
 * @property {number} total
 * @property {string} understood
 * @property {string[]} notes
 * @property {SeenRegion[] | null} regions
 *
 * @typedef {object} Collection
 * @property {string} folder
 * @property {Record<string, number>} counts
 * @property {string[]} started
 * @property {string} command
 *
 * @typedef {{ id: string, set_aside: boolean, strokes: Stroke[] | null }} SavedDrawing
 */

export {};

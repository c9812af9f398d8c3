// The photos that answer the search: the matches, and apart from them the closest of the rest.

/** @import { Child } from "../dom.js" */
/** @import { Photo, Results } from "../server/replies.js" */
/** @import { Page } from "../state/state.js" */

import { h } from "../dom.js";
import { photoAddress } from "../server/api.js";
import { photos } from "../server/questions.js";
import { PAGE_SIZE } from "../state/state.js";
import { update } from "../state/store.js";
import { counted, tally } from "../words.js";
import { button, checkbox, failure } from "./controls.js";
import { filterButton, filterRow } from "./filters.js";
import { fileName, framed, outlinesOf, ratioOf, searchLike, verdict } from "./photo.js";
import { indexSetup } from "./setup.js";
import { viewer } from "./viewer.js";

// So many equal scores at the end of a list are in the index's order, and say nothing.
const TIE = 3;

/** @param {Photo} photo */
const lackOf = ({ missing }) => tally(missing);

/**
 * The order is always the server's. Some models rank a photo that lacks a part above one that does
 * not, and then only those after the last match stand apart. A photo alone asks for no parts.
 * @param {Page} page @param {Results} reply
 */
function sorted({ view }, { results, total, understood }) {
  const isLikeness = view === "example" && !understood;
  const cut = results.findLastIndex((photo) => isLikeness || !photo.partial) + 1;
  const [best, rest] = [results.slice(0, cut), results.slice(cut)];
  const tied = rest.filter(({ score, matches }) => score === rest.at(-1)?.score && !matches.length);
  const closest = tied.length < TIE ? rest : rest.filter((photo) => !tied.includes(photo));
  return {
    best,
    closest,
    isCounted: rest.length > 0 && !best.some((photo) => photo.partial),
    hasMore: results.length < total && closest === rest,
  };
}

/** @param {Page} page @param {Child} invitation @param {Child} options */
export function results(page, invitation, options = null) {
  if (!page.about.index) return indexSetup();
  const { value, error, busy } = photos(page);
  const [title, detail] = value ? heading(page, value) : ["Photos", ""];
  const waiting = h("div", { class: "empty" }, busy ? "Searching…" : invitation);
  return h(
    "section",
    { class: "results stack", "aria-label": "Photos", "aria-busy": busy },
    h(
      "div",
      { class: "row head" },
      h("div", { role: "status" }, h("h2", {}, title), h("p", { class: "hint" }, detail)),
      h(
        "div",
        { class: "row options" },
        options,
        checkbox("Outlines", page.outlines, (outlines) => update({ outlines })),
        filterButton(page),
      ),
    ),
    filterRow(page),
    value ? lists(page, value, busy) : (failure(error) ?? waiting),
  );
}

/** @param {Page} page @param {Results} reply */
function heading(page, reply) {
  const [{ filters, status }, { best, isCounted }] = [page, sorted(page, reply)];
  const asked = reply.understood && `Understood as ${reply.understood}`;
  const soFar = status.building ? " so far" : "";
  if (reply.total === 0) {
    const isFiltered = filters.within || filters.after || filters.before;
    return [
      isFiltered ? "No photo passes the filters" : `The index holds no photos${soFar}`,
      asked,
    ];
  }
  if (best.length === 0) return [`No photo matches${soFar}`, asked];
  if (isCounted) return [`${counted(best.length, "photo matches", "photos match")}${soFar}`, asked];
  if (best.length === reply.total) return [`${counted(reply.total, "photo")}${soFar}`, asked];
  const order = filters.sort ? "newest" : "best";
  return [`The ${order} ${counted(best.length, "photo")}${soFar}`, asked];
}

/** @param {Page} page @param {Results} reply @param {boolean} busy */
function lists(page, reply, busy) {
  const { best, closest, hasMore } = sorted(page, reply);
  const all = [...best, ...closest];
  const further = hasMore && !busy ? { shown: page.shown + PAGE_SIZE } : null;
  const lacks = [...new Set(closest.map(lackOf))];
  /** @param {string} label @param {string} look @param {Photo[]} some */
  const grid = (label, look, some) =>
    h(
      "ol",
      { class: look, "aria-label": label },
      some.map((photo) => tile(page, photo, reply.understood, some === best || lacks.length > 1)),
    );
  const lack = ` Each seems to lack ${lacks.length > 1 ? "a part of what you asked for" : lacks[0]}`;
  return [
    reply.notes.map((note) => h("p", { class: "refusal" }, note)),
    best.length > 0 && grid("Matches", "grid", best),
    closest.length > 0 && [
      h("h3", {}, "The closest", h("span", { class: "hint" }, lack)),
      grid("The closest", "grid closest", closest),
    ],
    all.length === 0 &&
      h("p", { class: "empty" }, reply.total ? "None comes close, either." : "Nothing to show."),
    hasMore && button("Show more", further && (() => update(further, "more")), { class: "more" }),
    viewer(page, all, reply.understood, further),
  ];
}

/** @param {Page} page @param {Photo} photo @param {string} asked @param {boolean} saysLack */
function tile({ outlines, about }, photo, asked, saysLack) {
  const [name, src] = [fileName(photo), `${photoAddress(photo.id)}/thumbnail`];
  const label = [name, verdict(photo, asked)].filter(Boolean).join(". ");
  return h(
    "li",
    { key: photo.id, class: "tile", style: { "--ratio": ratioOf(src) } },
    button(
      framed(src, name, outlines && outlinesOf(photo)),
      () => update({ viewed: photo.id }, "viewing"),
      {
        class: "open",
        title: label,
        "aria-label": label,
      },
    ),
    photo.partial &&
      saysLack &&
      h("span", { class: "badge", "aria-hidden": true }, `Lacks ${lackOf(photo)}`),
    about.index?.forms.includes("image") &&
      button("More like this", () => searchLike(photo), {
        class: "similar",
        tabindex: -1, // the full view has it too, and Tab takes one step for each photo
        "aria-label": `More like this: ${name}`,
      }),
  );
}

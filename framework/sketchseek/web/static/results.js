import { thumbnailAddress } from "./api.js";
import { counted, el, refill, template } from "./dom.js";
import { Latest } from "./latest.js";
import { PAGE_SIZE, Pager } from "./pager.js";
import { fileName, framed, outlines, verdict } from "./photo.js";

/** A grid of the photos that answer the newest query. */
export class Results {
  photos = [];
  #frames = new Map();

  constructor(root, app, invitation) {
    this.app = app;
    this.invitation = invitation;
    this.title = el("h2");
    this.outlined = el("input", { type: "checkbox", checked: "" });
    this.pager = new Pager((offset) => this.#load(offset));
    this.options = el(
      "div",
      { class: "row" },
      el("label", { class: "check" }, this.outlined, "Outlines"),
    );
    this.head = el("div", { class: "row head" }, this.title, this.options);
    this.status = el("p", { role: "status" });
    this.grid = el("ol", { class: "grid" });
    this.latest = new Latest(root, (message) => this.#showOnly(message, "problem"));
    this.outlined.addEventListener("change", () =>
      this.grid.classList.toggle("plain", !this.outlined.checked),
    );
    root.classList.add("results", "paged");
    root.append(
      ...(app.about.index
        ? [this.head, this.status, this.grid, this.pager.element]
        : [template("no-index")]),
    );
    this.clear();
  }

  get busy() {
    return this.latest.busy;
  }

  /** `request(paging, signal)` fetches a page, and `onReply` also gets what it gives. */
  search(title, request, onReply = () => {}) {
    this.query = { title, request, onReply };
    if (this.photos.length === 0) this.#showOnly("Searching…", "empty");
    this.#load(0);
  }

  clear(message = this.invitation, look = "empty") {
    this.latest.cancel();
    this.#showOnly(message, look);
  }

  #load(offset) {
    const { title, request, onReply } = this.query;
    return this.latest.run(
      (signal) => request({ offset, limit: PAGE_SIZE }, signal),
      (reply) => {
        this.title.textContent = title;
        if (reply.total === 0) this.#showOnly("The index holds no photos.", "empty");
        else this.#show(reply, offset);
        onReply(reply);
      },
    );
  }

  #showOnly(message, look) {
    this.photos = [];
    this.head.hidden = this.pager.element.hidden = true;
    this.grid.replaceChildren();
    Object.assign(this.status, { textContent: message, className: look });
  }

  #show({ results, total, notes }, offset) {
    this.photos = results;
    this.head.hidden = false;
    this.pager.show(offset, total);
    const partial = results.filter((photo) => photo.partial).length;
    const tally =
      offset === 0 && partial === results.length
        ? "No photo matches. These are the closest."
        : `${counted(results.length, "photo")}, the best first${partial ? `; ${partial} matching only in part` : ""}.`;
    Object.assign(this.status, { textContent: [tally, ...notes].join(" "), className: "hint" });
    // Pictures that stay are kept, so that the grid does not flicker while a query changes.
    const frameOf = (photo) =>
      this.#frames.get(photo.id + photo.path) ??
      framed(thumbnailAddress(photo), fileName(photo), outlines(photo));
    this.#frames = new Map(results.map((photo) => [photo.id + photo.path, frameOf(photo)]));
    refill(
      this.grid,
      results.map((photo, position) => this.#tile(photo, position, frameOf(photo))),
    );
  }

  #tile(photo, position, frame) {
    frame.lastChild.replaceWith(outlines(photo));
    const label = [fileName(photo), verdict(photo)].filter(Boolean).join(". ");
    const open = { class: "open", title: label, "aria-label": label, "data-key": position };
    const similar = { class: "similar", "aria-label": `More like this: ${fileName(photo)}` };
    return el(
      "li",
      { class: "tile" },
      el("button", { ...open, onclick: () => this.app.viewer.open(this, position) }, frame),
      photo.partial && el("span", { class: "badge", "aria-hidden": true }, "Partial"),
      el("button", { ...similar, onclick: () => this.app.searchLike(photo) }, "More like this"),
    );
  }
}

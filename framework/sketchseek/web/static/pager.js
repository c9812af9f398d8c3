import { el, iconButton } from "./dom.js";

export const PAGE_SIZE = 24;

/** Previous and next buttons, with the range shown between them. */
export class Pager {
  offset = 0;
  total = 0;

  constructor(onTurn) {
    this.onTurn = onTurn;
    this.previous = iconButton("previous", "Previous page", () => this.turn(-1));
    this.next = iconButton("next", "Next page", () => this.turn(1));
    this.range = el("span", { class: "hint" });
    this.element = el("div", { class: "pager", hidden: "" }, this.previous, this.range, this.next);
  }

  canTurn(pages) {
    const offset = this.offset + pages * PAGE_SIZE;
    return offset >= 0 && offset < this.total;
  }

  turn(pages) {
    const list = this.element.parentElement;
    if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
    return this.onTurn(this.offset + pages * PAGE_SIZE);
  }

  show(offset, total) {
    Object.assign(this, { offset, total });
    const [first, last, all] = [offset + 1, Math.min(offset + PAGE_SIZE, total), total].map((n) =>
      n.toLocaleString("en"),
    );
    this.range.textContent = `${first}–${last} of ${all}`;
    this.previous.disabled = !this.canTurn(-1);
    this.next.disabled = !this.canTurn(1);
    this.element.hidden = total <= PAGE_SIZE;
  }
}

import { get, send } from "./api.js";
import { counted, el, refill, svg } from "./dom.js";
import { onStage } from "./geometry.js";
import { VIEW_BOX, inkPaths } from "./ink.js";
import { Latest } from "./latest.js";
import { PAGE_SIZE, Pager } from "./pager.js";

/** A category's drawings at a glance. A click sets one aside or brings it back; none is deleted. */
export class Review {
  category = null;

  constructor(root, onChange) {
    this.onChange = onChange;
    this.summary = el("p", { class: "hint" });
    this.chips = el("div", { class: "chips", role: "group", "aria-label": "Category to review" });
    this.problem = el("p", { class: "problem", role: "alert" });
    this.grid = el("ul", { class: "grid" });
    this.empty = el("p", { class: "empty", hidden: "" }, "Saved drawings appear here.");
    this.pager = new Pager((offset) => this.show(this.category, offset));
    this.latest = new Latest(this.grid, (message) => (this.problem.textContent = message));
    const head = el("div", { class: "row head" }, el("h2", {}, "Review"));
    root.append(
      head,
      this.summary,
      this.chips,
      this.problem,
      this.grid,
      this.empty,
      this.pager.element,
    );
  }

  showCounts({ folder, counts, started }) {
    const total = started.reduce((sum, name) => sum + counts[name], 0);
    const advice = started.length ? " Click a wrong one to set it aside." : "";
    this.summary.textContent = `${counted(total, "drawing")} kept in ${folder}.${advice}`;
    const chips = started.map((name) =>
      el(
        "button",
        { class: "chip", "data-key": name, onclick: () => this.show(name) },
        `${name} `,
        el("small", {}, `${counts[name]}`),
      ),
    );
    refill(this.chips, chips);
    this.empty.hidden = started.length > 0;
    if (this.category === null && started.length) this.show(started[0]);
    this.#markCategory();
  }

  show(category, offset = 0) {
    this.category = category;
    this.problem.textContent = "";
    this.#markCategory();
    this.latest.run(
      (signal) => get("collection/drawings", { category, offset, limit: PAGE_SIZE }, signal),
      ({ drawings, total }) => {
        this.pager.show(offset, total);
        refill(
          this.grid,
          drawings.map((drawing, index) => this.#tile(category, drawing, offset + index + 1)),
        );
      },
    );
  }

  #markCategory() {
    for (const chip of this.chips.children) chip.ariaPressed = chip.dataset.key === this.category;
  }

  #tile(category, { id, strokes, set_aside: isAside }, number) {
    const picture = strokes
      ? svg("svg", { viewBox: VIEW_BOX }, inkPaths(onStage(strokes)))
      : "Damaged file";
    const state = { "aria-pressed": isAside, "aria-label": `Set aside ${category} ${number}` };
    const button = el(
      "button",
      { class: "drawing", ...state },
      picture,
      el("span", { class: "badge" }, "Set aside"),
    );
    button.addEventListener("click", async () => {
      try {
        const verdict = { category, set_aside: button.ariaPressed !== "true" };
        button.ariaPressed = (
          await send(`collection/drawings/${id}`, verdict, undefined, "PUT")
        ).set_aside;
        this.onChange();
      } catch (error) {
        this.problem.textContent = error.message;
      }
    });
    return el("li", { class: "tile" }, button);
  }
}

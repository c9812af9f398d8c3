import { photoAddress } from "./api.js";
import { el, iconButton, parts } from "./dom.js";
import { ARROWS } from "./geometry.js";
import { fileName, framed, outlines, verdict } from "./photo.js";

/** The full view of one photo of some Results, from which the others can be stepped through. */
export class Viewer {
  constructor(onSimilar) {
    this.dialog = document.getElementById("viewer");
    this.parts = parts(this.dialog);
    const similar = () => {
      this.dialog.close();
      onSimilar(this.photo);
    };
    this.parts.actions.append(
      iconButton("previous", "Previous photo", () => this.#step(-1)),
      iconButton("next", "Next photo", () => this.#step(1)),
      el("button", { class: "primary", onclick: similar }, "More like this"),
      iconButton("close", "Close", () => this.dialog.close()),
    );
    this.dialog.addEventListener(
      "click",
      ({ target }) => target === this.dialog && this.dialog.close(),
    );
    this.dialog.addEventListener(
      "keydown",
      ({ key }) => ARROWS[key]?.[0] && this.#step(ARROWS[key][0]),
    );
  }

  open(results, position) {
    const photo = results.photos.at(position);
    if (!photo) return;
    Object.assign(this, { results, photo });
    this.parts.picture.replaceChildren(
      framed(photoAddress(photo), fileName(photo), outlines(photo)),
    );
    this.parts.name.textContent = fileName(photo);
    this.parts.verdict.textContent = verdict(photo);
    this.parts.path.textContent = `Score ${photo.score.toFixed(2)} · ${photo.path}`;
    this.dialog.classList.toggle("plain", !results.outlined.checked);
    if (!this.dialog.open) this.dialog.showModal();
  }

  async #step(steps) {
    const { results } = this;
    const position = results.photos.indexOf(this.photo) + steps;
    if (results.photos[position]) this.open(results, position);
    else if (results.pager.canTurn(steps) && !results.busy) {
      await results.pager.turn(steps);
      if (this.dialog.open) this.open(results, steps > 0 ? 0 : -1);
    }
  }
}

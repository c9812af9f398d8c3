// Example: photos like a given one, and the layout that the model sees in it.

import { photoAddress, send, upload } from "./api.js";
import { el, parts } from "./dom.js";
import { acceptFiles, previewer } from "./file-input.js";
import { regionLabels } from "./labels.js";
import { fileName, framed } from "./photo.js";
import { fromServer, layoutPicture, regionName } from "./regions.js";
import { Results } from "./results.js";

export function exampleView(root, app) {
  const ui = parts(root);
  const results = new Results(
    ui.results,
    app,
    "Photos with the same things in the same places appear here.",
  );
  const preview = previewer();
  let regions = [];

  function search(name, address, request) {
    const overlay = el("span", { class: "overlay" });
    ui.sample.replaceChildren(framed(address, name, overlay));
    ui.edit.disabled = true;
    ui.seen.textContent = ui.problem.textContent = "";
    results.search(`Photos like ${name}`, request, (reply) => {
      regions = (reply.regions ?? []).map(fromServer);
      overlay.replaceChildren(layoutPicture(regions), regionLabels(regions));
      const names = [...new Set(regions.map(regionName))];
      ui.seen.textContent = names.length
        ? `The model sees ${names.join(", ")}.`
        : reply.regions && "The model sees no regions.";
      ui.edit.disabled = regions.length === 0;
    });
  }

  acceptFiles(root, ui, app.about.limits.upload_bytes, (file) =>
    search(file.name, preview(file), (paging, signal) => upload("search", file, paging, signal)),
  );
  ui.overlay.addEventListener("change", () =>
    ui.sample.classList.toggle("plain", !ui.overlay.checked),
  );
  ui.edit.addEventListener("click", () => app.editLayout(regions));

  return {
    searchLike(photo) {
      const request = (paging, signal) =>
        send("search/similar", { id: photo.id, ...paging }, signal);
      search(fileName(photo), photoAddress(photo), request);
    },
  };
}

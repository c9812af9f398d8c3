// Start the views that this server can support, and show the one that the address names.

import { get } from "./api.js";
import { collectView } from "./collect.js";
import { composeView } from "./compose.js";
import { counted, el, template } from "./dom.js";
import { drawView } from "./draw.js";
import { exampleView } from "./example.js";
import { keepPageOnDrop } from "./file-input.js";
import { typeView } from "./type.js";
import { Viewer } from "./viewer.js";

const VIEWS = {
  draw: { start: drawView },
  compose: { start: composeView, form: "layout" },
  type: { start: typeView, form: "text" },
  example: { start: exampleView, form: "image" },
  collect: { start: collectView },
};

const section = (name) => document.getElementById(`${name}-view`);

/** What to show in place of a view that cannot work here. */
function obstacle(name, { index, collects }) {
  const { form } = VIEWS[name];
  if (name === "collect" && !collects) return template("no-folder");
  if (form && !index) return template("no-index");
  if (!form || index.forms.includes(form)) return null;
  return el(
    "p",
    { class: "setup" },
    `This index’s model takes ${index.forms.join(" and ")} queries, and not ${form}.`,
  );
}

function route() {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(VIEWS, wanted) ? wanted : "draw";
  for (const name of Object.keys(VIEWS)) section(name).hidden = name !== current;
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
  document.title = `${section(current).ariaLabel} · sketchseek`;
}

function go(name) {
  location.hash = name;
  route();
  section(name).tabIndex = -1;
  section(name).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function start(about) {
  const views = {};
  const app = {
    about,
    viewer: new Viewer((photo) => app.searchLike(photo)),
    editLayout(regions) {
      go("compose");
      views.compose?.edit(regions);
    },
    searchLike(photo) {
      go("example");
      views.example.searchLike(photo);
    },
  };
  for (const [name, view] of Object.entries(VIEWS)) {
    const instead = obstacle(name, about);
    if (instead) section(name).replaceChildren(instead);
    else views[name] = view.start(section(name), app);
  }
  const facts = [
    counted(about.categories.length, "category", "categories"),
    about.index && counted(about.index.photos, "photo"),
  ];
  document.getElementById("facts").textContent = facts.filter(Boolean).join(" · ");
  keepPageOnDrop();
  addEventListener("hashchange", route);
  route();
}

const starting = document.getElementById("starting");
get("about").then(
  (about) => {
    starting.remove();
    start(about);
  },
  (error) => Object.assign(starting, { textContent: error.message, className: "problem" }),
);

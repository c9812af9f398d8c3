// Building elements. Strings only ever become text nodes, so a user's text stays text.

const ICONS = {
  pen: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  erase: "M9 20l-5-5L14 5l6 6-9 9zM9 10l6 6M9 20h11",
  undo: "M9 5l-5 5 5 5M4 10h11a4.5 4.5 0 010 9h-3",
  redo: "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 000 9h3",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  move: "M6 4l13 8-6 2-3 6z",
  box: "M4 6h16v12H4z",
  paint: "M20 4l-9 8 2 2 7-10M10 14c-4-1-3 5-6 5 4 2 8 0 8-3",
  search: "M16 10.5a5.5 5.5 0 11-11 0 5.5 5.5 0 0111 0M14.5 14.5L20 20",
  previous: "M14 6l-6 6 6 6",
  next: "M10 6l6 6-6 6",
  close: "M6 6l12 12M18 6L6 18",
  raise: "M12 19V6M6 11l6-6 6 6",
  lower: "M12 5v13M6 13l6 6 6-6",
};

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function icon(name) {
  const path = svg("path", { d: ICONS[name] });
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, path);
}

export function iconButton(name, label, onclick) {
  return el("button", { class: "square", "aria-label": label, title: label, onclick }, icon(name));
}

export function swatch(colour) {
  return el("span", { class: "swatch", style: { "--colour": colour } });
}

/** The elements under a root, by their `data-part`. */
export function parts(root) {
  const named = [...root.querySelectorAll("[data-part]")];
  return Object.fromEntries(named.map((node) => [node.dataset.part, node]));
}

export function template(id) {
  return document.getElementById(id).content.cloneNode(true);
}

/** Replace children, and keep the focus on whichever new one has the same `data-key`. */
export function refill(parent, children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.filter(Boolean));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

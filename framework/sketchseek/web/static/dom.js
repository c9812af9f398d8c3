// Views describe elements, and `render` changes the document to match. Strings only ever become
// text nodes and attribute values, so a user's text stays text.

/**
 * @typedef {object} Special
 * @property {string | number} [key] Tells an element from its siblings when their order changes.
 * @property {Record<string, string | number>} [style]
 * @property {(element: any) => void} [ref] Is called with the element after each render.
 *
 * @typedef {Special & Record<string, unknown>} Props Others are attributes, or `on…` listeners.
 * @typedef {{ tag: string, props: Props, children: Child[] }} Described
 * @typedef {Described | string | false | null | undefined | Child[]} Child
 * @typedef {{ node: Element | Text, described: Described | string }} Mounted
 */

/** @template E, T @typedef {E & { currentTarget: T }} At */
/** @typedef {At<Event, HTMLInputElement>} FieldEvent */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Element, Map<string, Mounted>>} */
const mounted = new WeakMap();
/** @type {WeakMap<EventTarget, Props>} */
const current = new WeakMap();

/** @param {string} tag @param {Props} props @param {Child[]} children @returns {Described} */
export function h(tag, props = {}, ...children) {
  return { tag, props, children };
}

/** @param {Element} root @param {Child[]} children */
export function render(root, ...children) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  /** @type {(() => void)[]} */
  const refs = [];
  patchChildren(root, children, refs);
  // Moving an element takes its focus away.
  if (document.activeElement === document.body) focused.focus({ preventScroll: true });
  for (const ref of refs) ref();
}

/**
 * A child is known by its key or else its place, which an absent sibling still takes up.
 * @param {Child} child @returns {[string, Described | string][]}
 */
function keyed(child, place = "") {
  if (Array.isArray(child)) return child.flatMap((one, n) => keyed(one, `${place}.${n}`));
  if (!child) return [];
  if (typeof child === "string") return [[place, child]];
  return [[`${child.tag} ${child.props.key ?? place}`, child]];
}

/** @param {Element} parent @param {Child[]} children @param {(() => void)[]} refs */
function patchChildren(parent, children, refs) {
  const [before, wanted] = [mounted.get(parent), new Map(keyed(children))];
  if (!before) parent.replaceChildren();
  for (const [key, { node }] of before ?? []) if (!wanted.has(key)) node.remove();
  const after = new Map();
  let next = parent.firstChild;
  for (const [key, described] of wanted) {
    const old = before?.get(key);
    const node = old?.node ?? create(parent, described);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof described !== "string") patch(/** @type {HTMLElement} */ (node), described, refs);
    else if (described !== old?.described) node.nodeValue = described;
    after.set(key, { node, described });
  }
  mounted.set(parent, after);
}

/** @param {Element} parent @param {Described | string} described */
function create(parent, described) {
  if (typeof described === "string") return new Text();
  const isSvg = described.tag === "svg" || parent.namespaceURI === SVG;
  return document.createElementNS(isSvg ? SVG : parent.namespaceURI, described.tag);
}

/** @param {HTMLElement} element @param {Described} described @param {(() => void)[]} refs */
function patch(element, { props, children }, refs) {
  const old = current.get(element) ?? {};
  current.set(element, props);
  patchChildren(element, children, refs);
  for (const name of Object.keys({ ...old, ...props })) {
    const value = props[name];
    if (name === "key") continue;
    if (name === "ref") refs.push(() => props.ref?.(element));
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), dispatch);
    else if (name === "style") setStyle(element, { ...props.style }, { ...old.style });
    else if (name === "value" || name === "checked") {
      const isBeingTyped = value === old[name] && element.matches("[type=text]:focus");
      if (!isBeingTyped && Reflect.get(element, name) !== value) Reflect.set(element, name, value);
    } else if (value !== old[name]) setAttribute(element, name, value);
  }
}

/** @param {Event} event */
function dispatch(event) {
  const listener = event.currentTarget && current.get(event.currentTarget)?.[`on${event.type}`];
  if (typeof listener === "function") listener(event);
}

/** @param {HTMLElement} element @param {Record<string, string | number>} style @param {object} old */
function setStyle(element, style, old) {
  for (const name of Object.keys({ ...old, ...style }))
    element.style.setProperty(name, `${style[name] ?? ""}`);
}

/** @param {Element} element @param {string} name @param {unknown} value */
function setAttribute(element, name, value) {
  const isFlag = typeof value === "boolean" && !name.startsWith("aria-");
  if (isFlag || value === null || value === undefined) element.toggleAttribute(name, !!value);
  else element.setAttribute(name, `${value}`);
}

/** Focus an element once the changes made so far are on the page. @param {string} id */
export function focusSoon(id) {
  queueMicrotask(() => document.getElementById(id)?.focus());
}

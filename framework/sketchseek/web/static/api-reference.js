// The server's OpenAPI description as a page.

/** @import { Child } from "./dom.js" */

import { h, render } from "./dom.js";
import { get } from "./server/api.js";

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {Schema[]} [anyOf]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {string} [type]
 * @property {string} [format]
 * @property {string} [description]
 * @property {unknown} [default]
 *
 * @typedef {{ content: Record<string, { schema: Schema }> }} Body
 * @typedef {object} Operation
 * @property {string} description
 * @property {{ name: string, schema: Schema }[]} [parameters]
 * @property {Body} [requestBody]
 * @property {Record<number, Body>} responses
 */

/** @param {Schema} schema @returns {Child} */
function typeOf(schema) {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return h("a", { href: `#${name}` }, name);
  if (schema.anyOf) return schema.anyOf.flatMap((one) => [" or ", typeOf(one)]).slice(1);
  return schema.items ? ["[", typeOf(schema.items), "]"] : (schema.format ?? schema.type);
}

/** @param {string} name @param {Schema} schema */
function field(name, schema) {
  const fallback = schema.default === undefined ? "" : ` = ${JSON.stringify(schema.default)}`;
  return [
    h("dt", {}, name),
    h("dd", {}, h("code", {}, typeOf(schema), fallback), " ", schema.description),
  ];
}

/** @param {string} title @param {Child} description @param {Child} fields */
function entry(title, description, fields) {
  return h(
    "section",
    { id: title },
    h("h2", {}, title),
    h("p", {}, description),
    h("dl", {}, fields),
  );
}

/** @param {string} path @param {string} method @param {Operation} operation */
function operation(path, method, { description, parameters = [], requestBody, responses }) {
  const bodies = Object.entries({ body: requestBody, reply: responses[200] ?? responses[201] });
  return entry(`${method.toUpperCase()} ${path}`, description, [
    parameters.map(({ name, schema }) => field(name, schema)),
    bodies.map(
      ([name, body]) =>
        body && field(name, { type: "binary", ...Object.values(body.content)[0].schema }),
    ),
  ]);
}

/** @type {{ paths: Record<string, Record<string, Operation>>, components: { schemas: Record<string, Schema> } }} */
const { paths, components } = await get("openapi.json");
render(
  /** @type {Element} */ (document.querySelector("main")),
  Object.entries(paths).map(([path, methods]) =>
    Object.entries(methods).map((one) => operation(path, ...one)),
  ),
  Object.entries(components.schemas).map(([name, { description, properties = {} }]) =>
    entry(
      name,
      description,
      Object.entries(properties).map((property) => field(...property)),
    ),
  ),
);

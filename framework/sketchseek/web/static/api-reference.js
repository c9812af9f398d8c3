// The server's OpenAPI description as a page.

import { get } from "./api.js";
import { el } from "./dom.js";

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return [el("a", { href: `#${name}` }, name)];
  }
  if (schema.anyOf) return schema.anyOf.flatMap((one) => [" or ", ...typeOf(one)]).slice(1);
  return schema.items ? ["[", ...typeOf(schema.items), "]"] : [schema.format ?? schema.type];
}

function field(name, schema) {
  const fallback = schema.default === undefined ? "" : ` = ${JSON.stringify(schema.default)}`;
  return [
    el("dt", {}, name),
    el("dd", {}, el("code", {}, typeOf(schema), fallback), " ", schema.description),
  ];
}

function entry(title, description, fields) {
  return el(
    "section",
    { id: title },
    el("h2", {}, title),
    el("p", {}, description),
    el("dl", {}, fields.flat()),
  );
}

function operation(path, method, { description, parameters = [], requestBody, responses }) {
  const bodies = Object.entries({
    body: requestBody,
    reply: responses[200] ?? responses[201],
  }).filter(([, body]) => body);
  const fields = [
    ...parameters.map(({ name, schema }) => field(name, schema)),
    ...bodies.map(([name, { content }]) =>
      field(name, { type: "binary", ...Object.values(content)[0].schema }),
    ),
  ];
  return entry(`${method.toUpperCase()} ${path}`, description, fields);
}

const { paths, components } = await get("openapi.json");
document.querySelector("main").append(
  ...Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map((one) => operation(path, ...one)),
  ),
  ...Object.entries(components.schemas).map(([name, { description, properties }]) =>
    entry(
      name,
      description,
      Object.entries(properties).map((property) => field(...property)),
    ),
  ),
);

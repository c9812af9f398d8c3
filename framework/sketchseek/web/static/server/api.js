// Calls to the server. A failure is an Error whose message can be shown as it is.

/** The server understood a request, and says why it cannot answer it. */
export class Refusal extends Error {}

/** @param {string} path @param {RequestInit} options @returns {Promise<any>} */
async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is “sketchseek serve” still running?");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  if (response.status === 400 || response.status === 404) throw new Refusal(detail);
  throw new Error(
    detail ?? `The server failed with status ${response.status}; its terminal says why.`,
  );
}

/** @param {string} path @param {Record<string, any>} query @param {AbortSignal} [signal] */
export function get(path, query = {}, signal = undefined) {
  return call(`${path}?${new URLSearchParams(query)}`, { signal });
}

/** @param {string} path @param {object} body @param {AbortSignal} [signal] */
export function send(path, body, signal = undefined, method = "POST") {
  const headers = { "content-type": "application/json" };
  return call(path, { method, headers, body: JSON.stringify(body), signal });
}

/** @param {string} path @param {File} file */
export function upload(path, file) {
  const query = new URLSearchParams({ name: file.name });
  return call(`${path}/file?${query}`, { method: "POST", body: file });
}

/** The first line of a failure. The rest lists words that the page shows anyway. @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message.split("\n")[0] : "");

/** @param {string} id */
export const photoAddress = (id) => `api/photos/${encodeURIComponent(id)}`;

/** @param {string} id */
export const uploadAddress = (id) => `api/uploads/${encodeURIComponent(id)}`;

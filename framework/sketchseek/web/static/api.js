// Calls to the server. A failure is an Error whose message can be shown as it is.

async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is “sketchseek serve” still running?");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(
    detail ?? `The server failed with status ${response.status}; its terminal says why.`,
  );
}

export function get(path, query = {}, signal = undefined) {
  return call(`${path}?${new URLSearchParams(query)}`, { signal });
}

export function send(path, body, signal = undefined, method = "POST") {
  const headers = { "content-type": "application/json" };
  return call(path, { method, headers, body: JSON.stringify(body), signal });
}

export function upload(path, file, query, signal) {
  const address = `${path}/file?${new URLSearchParams({ ...query, name: file.name })}`;
  return call(address, { method: "POST", body: file, signal });
}

export const photoAddress = (photo) => `api/photos/${photo.id}`;
export const thumbnailAddress = (photo) => `${photoAddress(photo)}/thumbnail`;

// Runs before the page's own scripts, and lets a test decide when each reply arrives.
// A reply is fetched in full first, so aborting its request cannot be what keeps it off the page.

const realFetch = window.fetch;
const network = {
  /** Requests that the server has not answered yet. */
  pending: 0,
  /** Replies to addresses that match this are held back, or lost. */
  holding: null,
  losing: null,
  /** A function for each reply that is held back, which lets it go. */
  held: [],
};
window.network = network;

window.fetch = async (address, options) => {
  network.pending += 1;
  let response, body;
  try {
    response = await realFetch(address, { ...options, signal: null });
    body = await response.json();
  } finally {
    network.pending -= 1;
  }
  const matches = (pattern) => pattern !== null && new RegExp(pattern).test(address);
  if (matches(network.losing)) throw new TypeError("the reply was lost");
  if (matches(network.holding)) await new Promise((resolve) => network.held.push(resolve));
  return { ok: response.ok, status: response.status, json: async () => body };
};

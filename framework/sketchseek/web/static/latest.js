/** A series of requests in which only the newest counts, so a late reply never overwrites it. */
export class Latest {
  #pending = null;

  /** `region` is marked as busy while a request is out, and `onError` gets a failure's message. */
  constructor(region, onError) {
    this.region = region;
    this.onError = onError;
  }

  get busy() {
    return this.#pending !== null;
  }

  async run(request, onReply) {
    this.cancel();
    const { signal } = this.#setPending(new AbortController());
    const [outcome] = await Promise.allSettled([request(signal)]);
    if (signal.aborted) return;
    this.#setPending(null);
    if (outcome.status === "fulfilled") onReply(outcome.value);
    else this.onError(outcome.reason.message);
  }

  cancel() {
    this.#pending?.abort();
    this.#setPending(null);
  }

  #setPending(controller) {
    this.#pending = controller;
    this.region.ariaBusy = this.busy;
    return controller;
  }
}

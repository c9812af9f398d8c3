"""Exact Hamming search of 256-bit codes, against faiss and usearch."""

from functools import partial

import faiss
import numpy as np
from usearch.index import MetricKind, search

from benchmarks.harness import THREADS, interleaved, main, timed
from sketchseek import Array, HammingIndex, batches, kernel, parallel_map


def draw(rng: np.random.Generator, count: int, centres: Array | None) -> Array:
    """Random codes, or codes that differ from one of the centres in an eighth of their bits."""

    def noise() -> Array:
        return rng.integers(2**64, size=(count, 4), dtype=np.uint64).view(np.uint8)

    if centres is None:
        return noise()
    return centres[rng.integers(len(centres), size=count)] ^ (noise() & noise() & noise())


@kernel
def fold(words: Array) -> int:
    total = 0
    for word in words:
        total ^= word
    return total


def compare_at(count: int) -> None:
    rng = np.random.default_rng(0)
    print(f"\n{count:,} codes; milliseconds")
    print(f"{'codes':10}{'queries':>8}{'k':>5}{'sketchseek':>12}{'faiss heap':>12}", end="")
    print(f"{'faiss count':>12}{'usearch':>12}{'ratio':>8}")
    for kind, centres in (("random", None), ("clustered", draw(rng, 1000, None))):
        codes = draw(rng, count, centres)
        ours, flat = HammingIndex(codes), faiss.IndexBinaryFlat(256)
        flat.add(codes)

        def with_faiss(heap: bool, queries: Array, k: int, flat: faiss.IndexBinary = flat) -> Array:
            flat.use_heap = heap
            return flat.search(queries, k)[0]

        for size in (1, 25, 200):
            queries = draw(rng, size, centres)
            exact = partial(search, codes, queries, metric=MetricKind.Hamming, exact=True)
            for k in (10, 100):
                calls = {"ours": partial(ours.search, queries, k)}
                calls |= {f"heap {h}": partial(with_faiss, h, queries, k) for h in (True, False)}
                # It holds a distance for every pair, so the largest cases would not fit in memory.
                if size * count <= 250_000_000:
                    calls["usearch"] = partial(exact, count=k, threads=THREADS)
                mine, *peers = interleaved(calls).values()
                for peer in peers:
                    distances = getattr(peer.result, "distances", peer.result)
                    assert np.array_equal(np.reshape(distances, (size, k)), mine.result[0])
                times = "".join(f"{1000 * one.seconds:12.2f}" for one in (mine, *peers))
                ratio = min(peer.seconds for peer in peers) / mine.seconds
                print(f"{kind:10}{size:8}{k:5}{times:48}{ratio:7.1f}x", flush=True)
    words = codes.view(np.int64).ravel()
    halves = [words[part] for part in batches(len(words), -(-len(words) // THREADS))]
    reading = timed(lambda: parallel_map(fold, halves), 15)
    print(f"Merely reading all the codes once: {1000 * reading.seconds:.2f} ms")


if __name__ == "__main__":
    main({"1M": partial(compare_at, 1_000_000), "10M": partial(compare_at, 10_000_000)})

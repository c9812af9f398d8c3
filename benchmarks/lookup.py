"""Exact search of 32-byte product codes, against faiss's IndexPQ with the same tables."""

from functools import partial

import faiss
import numpy as np

from benchmarks.harness import main, race
from sketchseek.codes.lookup import LookupDistance

BYTES, LENGTH = 32, 128


def compare_at(count: int) -> None:
    rng = np.random.default_rng(0)
    # Principal components fall off, as those of semantic vectors do.
    spreads = np.float32(np.arange(1, LENGTH + 1) ** -0.5)
    peer = faiss.IndexPQ(LENGTH, BYTES, 8)
    peer.train(rng.standard_normal((10_000, LENGTH), np.float32) * spreads)
    codes = rng.integers(256, size=(count, BYTES), dtype=np.uint8)
    peer.add_sa_codes(codes)
    centres = faiss.vector_to_array(peer.pq.centroids).reshape(BYTES, 256, -1)
    ours = LookupDistance.of(codes)

    def search(queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        return ours.search(((queries.reshape(-1, BYTES, 1, 4) - centres) ** 2).sum(axis=3), k)

    for size, k in ((1, 10), (1, 2000), (25, 10), (25, 2000)):
        queries = rng.standard_normal((size, LENGTH), np.float32) * spreads
        mine, theirs = race(
            f"{count:,} codes, {size} queries, k = {k}",
            partial(search, queries, k),
            {"faiss IndexPQ": partial(peer.search, queries, k)},
        ).values()
        np.testing.assert_allclose(mine.result[0], theirs.result[0], rtol=1e-4)


if __name__ == "__main__":
    main({"1M": partial(compare_at, 1_000_000)})

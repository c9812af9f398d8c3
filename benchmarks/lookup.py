"""Search of 32-byte product codes, against faiss's with the same codes, and its fast scan."""

from functools import partial
from pathlib import Path

import faiss
import numpy as np

from benchmarks.harness import THREADS, prepared, race
from sketchseek import Array
from sketchseek.codes.lookup import LookupDistance

COUNT, BYTES, LENGTH, QUERIES, NEIGHBOURS = 1_000_000, 32, 128, 25, 10


def prepare(folder: Path) -> None:
    # Principal components fall off, as those of semantic vectors do. Dealing them out in turn gives
    # each group more nearly the same variance, which a fast scan's 16 centres need.
    spreads = np.arange(1, LENGTH + 1, dtype=np.float32) ** -0.5
    spreads = np.column_stack([spreads[: LENGTH // 2], spreads[: LENGTH // 2 - 1 : -1]])
    spreads = np.hstack([spreads[:BYTES], spreads[: BYTES - 1 : -1]]).ravel()
    points = np.random.default_rng(0).standard_normal((QUERIES + COUNT, LENGTH), "f") * spreads
    queries, points = np.split(points, [QUERIES])
    indexes = faiss.IndexPQ(LENGTH, BYTES, 8), faiss.IndexPQFastScan(LENGTH, 2 * BYTES, 4)
    for name, index in zip(("plain", "fast"), indexes, strict=True):
        index.pq.cp.niter = 10
        index.train(points[:10_000])
        index.add(points)
        faiss.write_index(index, str(folder / name))
    np.savez(folder / "queries", queries, faiss.knn(queries, points, NEIGHBOURS)[1])


def search() -> None:
    folder = prepared("product-codes", prepare, str(COUNT))
    plain, fast = (faiss.read_index(str(folder / name)) for name in ("plain", "fast"))
    queries, truths = np.load(folder / "queries.npz").values()
    centres = faiss.vector_to_array(plain.pq.centroids).reshape(BYTES, 256, -1)
    halves, across = np.sum(centres**2, axis=2), -2 * centres.swapaxes(1, 2)
    codes = LookupDistance.of(faiss.vector_to_array(plain.codes).reshape(-1, BYTES))

    def ours(some: Array, k: int) -> tuple[Array, Array]:
        return codes.search((some.reshape(len(some), BYTES, 1, -1) @ across)[:, :, 0] + halves, k)

    def recall(ids: Array) -> str:
        return f"recall {np.mean(list(map(np.isin, truths, ids, strict=True))):.3f}"

    def ids(index_search, size: int, k: int) -> Array:
        return np.vstack([index_search(some, k)[1] for some in np.split(queries, QUERIES // size)])

    peers = {"faiss IndexPQ": plain.search, "faiss IndexPQFastScan": fast.search}
    for size, k in ((1, 10), (1, 2000), (QUERIES, 10)):
        race(
            f"{size} at once, k = {k:,}",
            partial(ids, ours, size, k),
            {name: partial(ids, call, size, k) for name, call in peers.items()},
            recall,
            items=QUERIES // size,
            threads=1 if size == 1 else THREADS,
        )

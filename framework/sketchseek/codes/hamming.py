"""Exact search of binary codes."""

from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from sketchseek.codes.columns import Column
from sketchseek.codes.distance import Distance
from sketchseek.codes.nearest import best_of
from sketchseek.codes.planes import BLOCK
from sketchseek.codes.scan import Planes, all_distances, as_words
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError
from sketchseek.runtime.threads import batches, parallel_map, thread_count

# Queries that share one pass over the codes.
_QUERIES_AT_ONCE, _QUERIES_WORTH_A_PASS = 128, 32
# Fewer comparisons than this are over before another thread has started.
_WORTH_A_THREAD = 200_000


class HammingDistance(Distance):
    """The number of bits that differ. A score is the share that agree."""

    order = "bits"

    def search(self, probes: Array, k: int) -> tuple[Array, Array]:
        return _search(Planes(self.stored, self.live, 8 * self.width), len(self), probes, k)

    def distances(self, probes: Array) -> Array:
        return all_distances(self._words, as_words(probes))

    def scores(self, probes: Array, distances: Array) -> Array:
        return np.asarray(1 - distances / (8 * self.width))

    @cached_property
    def _words(self) -> Array:
        """Planes suit a scan that drops most codes, and words one that gives every distance."""
        ids = np.arange(BLOCK * len(self.stored))
        return as_words(Column(self.width, self.order).rows(self.stored, ids)).T.copy()


def _search(planes: Planes, count: int, queries: Array, k: int) -> tuple[Array, Array]:
    k = min(k, count)
    if k == 0 or len(queries) == 0:
        return np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.int64)
    words = as_words(queries)
    workers = max(min(thread_count(), len(queries) * count // _WORTH_A_THREAD), 1)
    if workers == 1 and len(queries) <= _QUERIES_AT_ONCE:
        return best_of([planes.scan(slice(0, None), words, k)], k)
    # Threads share out the queries where each gets enough to hide a pass over the memory.
    cuts = 1 if len(queries) >= _QUERIES_WORTH_A_PASS * workers else workers
    passes = -(-len(queries) // (_QUERIES_AT_ONCE * workers)) * workers // cuts
    groups = batches(len(queries), -(-len(queries) // passes))
    spans = batches(len(planes.blocks), -(-len(planes.blocks) // cuts))
    tasks = [(span, words[group], k) for span in spans for group in groups]
    found = parallel_map(lambda task: planes.scan(*task), tasks)
    return best_of([np.vstack(found[part]) for part in batches(len(found), len(groups))], k)


class HammingIndex:
    """Exact nearest neighbours by Hamming distance. It takes 2.2 times the memory of the codes.

    Parameters
    ----------
    codes : uint8 array, (n, bytes)
        Packed codes of any whole number of bytes. A code's id is its row.
    """

    def __init__(self, codes: ArrayLike) -> None:
        rows = _checked(codes, "codes")
        self._planes, self._count, self.bits = Planes.of(rows), len(rows), 8 * rows.shape[1]

    def __len__(self) -> int:
        return self._count

    def search(self, queries: ArrayLike, k: int) -> tuple[Array, Array]:
        """The int32 distances and int64 ids of each query's k nearest codes, nearest first.

        Ties go to the smaller id. With fewer than k codes there are fewer columns, never padding.
        """
        rows = _checked(queries, "queries")
        if 8 * rows.shape[1] != self.bits:
            raise InputError(
                f"the queries have {rows.shape[1]} bytes, and the codes {self.bits // 8}"
            )
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"k must be a whole number of at least 1, not {k!r}")
        return _search(self._planes, self._count, rows, int(k))


def _checked(codes: ArrayLike, what: str) -> Array:
    rows = np.asarray(codes)
    if rows.dtype != np.uint8 or rows.ndim != 2 or rows.shape[1] == 0:
        raise InputError(
            f"{what} must be packed uint8 of the shape (n, bytes), as from numpy.packbits, "
            f"not {rows.dtype} of the shape {rows.shape}"
        )
    return rows

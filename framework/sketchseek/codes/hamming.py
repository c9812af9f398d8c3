"""Exact search of binary codes."""

from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from sketchseek.codes.columns import Column
from sketchseek.codes.distance import Distance
from sketchseek.codes.nearest import best_of
from sketchseek.codes.planes import BLOCK
from sketchseek.codes.scan import all_distances, plan_queries, scan
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError
from sketchseek.runtime.threads import batches, parallel_map, thread_count

# Queries that share one pass over the codes.
_QUERIES_AT_ONCE = 128
# Fewer comparisons than this are over before another thread has started.
_WORTH_A_THREAD = 200_000


class HammingDistance(Distance):
    """The number of bits that differ. A score is the share that agree."""

    order = "bits"

    def search(self, probes: Array, k: int) -> tuple[Array, Array]:
        k = min(k, len(self))
        if k == 0 or len(probes) == 0:
            return np.empty((len(probes), k), np.int32), np.empty((len(probes), k), np.int64)
        offsets, terms = plan_queries(probes)
        workers = max(min(thread_count(), len(probes) * len(self) // _WORTH_A_THREAD), 1)
        # Threads share out the queries where each gets enough to hide a pass over the memory.
        cuts = 1 if len(probes) >= 32 * workers else workers
        passes = -(-len(probes) // (_QUERIES_AT_ONCE * workers)) * workers // cuts
        groups = batches(len(probes), -(-len(probes) // passes))
        spans = batches(len(self.stored), -(-len(self.stored) // cuts))

        def keys_of(task: tuple[slice, slice]) -> Array:
            group, span = task
            plan, first = (offsets[group], terms[group]), span.start * BLOCK
            return scan(self.stored[span], self.live[span], first, 8 * self.width, plan, k)

        found = parallel_map(keys_of, [(group, span) for span in spans for group in groups])
        return best_of([np.vstack(found[part]) for part in batches(len(found), len(groups))], k)

    def distances(self, probes: Array) -> Array:
        return all_distances(self._words, _as_words(probes))

    def scores(self, probes: Array, distances: Array) -> Array:
        return np.asarray(1 - distances / (8 * self.width))

    @cached_property
    def _words(self) -> Array:
        """Planes suit a scan that drops most codes, and words one that gives every distance."""
        ids = np.arange(BLOCK * len(self.stored))
        return _as_words(Column(self.width, self.order).rows(self.stored, ids)).T.copy()


def _as_words(codes: Array) -> Array:
    padded = np.zeros((len(codes), codes.shape[1] + -codes.shape[1] % 8), np.uint8)
    padded[:, : codes.shape[1]] = codes
    return padded.view(np.uint64)


class HammingIndex:
    """Exact nearest neighbours by Hamming distance.

    Parameters
    ----------
    codes : uint8 array, (n, bytes)
        Packed codes of any whole number of bytes. A code's id is its row.
    """

    def __init__(self, codes: ArrayLike) -> None:
        self._codes = HammingDistance.of(_checked(codes, "codes"))
        self.bits = 8 * self._codes.width

    def __len__(self) -> int:
        return len(self._codes)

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
        return self._codes.search(rows, int(k))


def _checked(codes: ArrayLike, what: str) -> Array:
    rows = np.asarray(codes)
    if rows.dtype != np.uint8 or rows.ndim != 2 or rows.shape[1] == 0:
        raise InputError(
            f"{what} must be packed uint8 of the shape (n, bytes), as from numpy.packbits, "
            f"not {rows.dtype} of the shape {rows.shape}"
        )
    return rows

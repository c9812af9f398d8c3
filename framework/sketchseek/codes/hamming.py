"""The public index of binary codes."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sketchseek.codes.lookup import read_only
from sketchseek.codes.nearest import best_of
from sketchseek.codes.planes import BLOCK, bits_of, block_count, empty_blocks, to_block, to_flags
from sketchseek.codes.scan import plan_queries, scan
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError
from sketchseek.runtime.threads import batches, parallel_map, thread_count

# Queries that share one pass over the codes.
_QUERIES_AT_ONCE = 128
# Fewer comparisons than this are over before another thread has started.
_WORTH_A_THREAD = 200_000


class HammingIndex:
    """Exact nearest neighbours by Hamming distance.

    Parameters
    ----------
    codes : uint8 array, (n, bytes)
        Packed codes of any whole number of bytes. A code's id is its row.
    """

    def __init__(self, codes: ArrayLike) -> None:
        rows = _checked(codes, "codes")
        blocks = empty_blocks(block_count(len(rows)), 8 * rows.shape[1])
        parallel_map(
            lambda b: to_block(rows[b], blocks[b.start // BLOCK]), batches(len(rows), BLOCK)
        )
        self._adopt(blocks, 8 * rows.shape[1], to_flags(np.ones(len(rows), np.bool_)))

    @classmethod
    def over(cls, blocks: Array, bits: int, live: Array) -> Self:
        """Search bit planes in place, such as a memory map. ``live`` flags the codes that count."""
        index = cls.__new__(cls)
        index._adopt(blocks, bits, live)
        return index

    def _adopt(self, blocks: Array, bits: int, live: Array) -> None:
        self._blocks, self.live, self.bits = read_only(blocks), read_only(live), bits
        self._count = int(np.bitwise_count(live).sum())

    def __len__(self) -> int:
        return self._count

    def unpacked(self, ids: Array) -> Array:
        """The bits of some codes, ``(len(ids), bits)``."""
        if len(ids) and not 0 <= ids.min() <= ids.max() < BLOCK * len(self._blocks):
            raise InputError("the ids are not all in the index")
        return bits_of(self._blocks, self.bits, np.array(ids, np.int64))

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
        k = min(int(k), len(self))
        if k == 0 or len(rows) == 0:
            return np.empty((len(rows), k), np.int32), np.empty((len(rows), k), np.int64)
        offsets, terms = plan_queries(rows)
        workers = max(min(thread_count(), len(rows) * len(self) // _WORTH_A_THREAD), 1)
        # Threads share out the queries where each gets enough to hide a pass over the memory.
        cuts = 1 if len(rows) >= 32 * workers else workers
        passes = -(-len(rows) // (_QUERIES_AT_ONCE * workers)) * workers // cuts
        groups = batches(len(rows), -(-len(rows) // passes))
        spans = batches(len(self._blocks), -(-len(self._blocks) // cuts))

        def keys_of(task: tuple[slice, slice]) -> Array:
            group, span = task
            plan, first = (offsets[group], terms[group]), span.start * BLOCK
            return scan(self._blocks[span], self.live[span], first, self.bits, plan, k)

        found = parallel_map(keys_of, [(group, span) for span in spans for group in groups])
        return best_of([np.vstack(found[part]) for part in batches(len(found), len(groups))], k)


def _checked(codes: ArrayLike, what: str) -> Array:
    rows = np.asarray(codes)
    if rows.dtype != np.uint8 or rows.ndim != 2 or rows.shape[1] == 0:
        raise InputError(
            f"{what} must be packed uint8 of the shape (n, bytes), as from numpy.packbits, "
            f"not {rows.dtype} of the shape {rows.shape}"
        )
    return rows

"""What is kept of photos in order to search them."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from sketchseek.codes.hamming import HammingIndex
from sketchseek.codes.lookup import LookupIndex, byte_blocks, read_only
from sketchseek.codes.nearest import LIMIT, best_of, empty_keepers, offer
from sketchseek.codes.planes import BLOCK, to_flags
from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

DISTANCES = ("hamming", "lookup")
# Steps of `Entries.doubts` for each factor of e in probability.
_DOUBT_STEPS = 30


@attrs.frozen(eq=False)
class Entries:
    """Rows of uint8, one for each photo. Without a reranker, the last two have no columns.

    Attributes
    ----------
    doubts : uint8 array, (n, objects)
        The scaled negative log of the probability that the photo holds each object.
    """

    codes: Array
    records: Array
    doubts: Array

    @property
    def columns(self) -> tuple[Array, Array, Array]:
        return self.codes, self.records, self.doubts

    @classmethod
    def joined(cls, parts: Sequence[Entries]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.columns for part in parts), strict=True)))


def as_doubts(holdings: Array) -> Array:
    steps = -_DOUBT_STEPS * np.log(np.clip(holdings, 1e-9, 1, dtype=np.float64))
    return np.asarray(np.minimum(np.rint(steps), 255), np.uint8)


@attrs.frozen(eq=False)
class Collection:
    """Entries laid out for scanning, in memory or mapped from an index.

    Attributes
    ----------
    doubts : uint8 array, (blocks, objects, BLOCK)
    """

    codes: HammingIndex | LookupIndex
    records: Array
    doubts: Array

    @classmethod
    def of(cls, entries: Entries, distance: str = "hamming") -> Self:
        codes, records, doubts = entries.codes, entries.records, byte_blocks(entries.doubts)
        if distance == "hamming":
            return cls(HammingIndex(codes), records, doubts)
        live = to_flags(np.ones(len(codes), np.bool_))
        return cls(LookupIndex(byte_blocks(codes), live), records, doubts)

    def likeliest_to_hold(self, objects: Sequence[int], k: int) -> Array:
        """The ids of the k photos that are likeliest to hold all of these objects."""
        k = min(k, len(self.codes))
        tallies, keys = empty_keepers(1, k, 255 * len(objects))
        _scan(
            read_only(self.doubts),
            self.codes.live.view(np.uint8),
            np.array(objects),
            k,
            tallies,
            keys,
        )
        return np.asarray(best_of([keys], k)[1][0])


@kernel
def _scan(doubts: Array, live: Array, objects: Array, k: int, tallies: Array, keys: Array) -> None:
    totals = np.empty(BLOCK, np.uint16)
    for block in range(len(doubts)):
        totals[:] = 0
        for index in objects:
            row = doubts[block, index]
            for slot in range(BLOCK):
                totals[slot] += row[slot]
        for slot in range(BLOCK):
            if totals[slot] < tallies[0, LIMIT] and live[block, slot >> 3] >> (slot & 7) & 1:
                offer(tallies, keys, 0, k, np.int64(totals[slot]), block * BLOCK + slot)

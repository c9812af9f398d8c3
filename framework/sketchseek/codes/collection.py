"""The columns of many photos, laid out for searching."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from sketchseek.codes.columns import Column, read_only
from sketchseek.codes.distance import Distance
from sketchseek.codes.nearest import LIMIT, best_of, empty_keepers, offer
from sketchseek.codes.planes import BLOCK, to_flags
from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

CODES = "codes"

#: uint8 rows by the name of their column, one row for each photo.
type Records = Mapping[str, Array]


def joined(parts: Sequence[Records]) -> dict[str, Array]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class Collection:
    """Columns in memory or mapped from an index. A photo's id is its row.

    Attributes
    ----------
    codes : Distance
        Searches the column "codes", among the photos whose bit is set in ``live``.
    """

    def __init__(
        self,
        columns: Mapping[str, Column],
        stored: Mapping[str, Array],
        distance: type[Distance],
        live: Array,
    ) -> None:
        self.columns, self.stored = columns, stored
        self.codes = distance(stored[CODES], columns[CODES].width, live)

    @classmethod
    def of(cls, entries: Records, columns: Mapping[str, Column], distance: type[Distance]) -> Self:
        """Lay rows out in memory. ``columns`` declares all of them but the codes."""
        declared = {**columns, CODES: Column(entries[CODES].shape[1], distance.order)}
        stored = {name: declared[name].pack(rows) for name, rows in entries.items()}
        return cls(declared, stored, distance, to_flags(np.ones(len(entries[CODES]), np.bool_)))

    def __len__(self) -> int:
        return len(self.codes)

    def rows(self, column: str, ids: Array) -> Array:
        return self.columns[column].rows(self.stored[column], ids)

    def records(self, ids: Array) -> Records:
        """The rows of some photos. A column is read only if it is asked for."""
        return _OnDemand(self, ids)

    def least(self, column: str, positions: Sequence[int], k: int) -> Array:
        """The ids of the k photos with the least sum of some bytes of a column ordered "bytes"."""
        declared, k = self.columns[column], min(k, len(self))
        if declared.order != "bytes" or not set(positions) <= set(range(declared.width)):
            raise IndexError(f"{declared} cannot be scanned at {positions}")
        tallies, keys = empty_keepers(1, k, 255 * len(positions))
        live = self.codes.live.view(np.uint8)
        _scan(read_only(self.stored[column]), live, np.array(positions), k, tallies, keys)
        return np.asarray(best_of([keys], k)[1][0])


@attrs.frozen(eq=False)
class _OnDemand(Mapping[str, Array]):
    photos: Collection
    ids: Array
    _read: dict[str, Array] = attrs.Factory(dict)

    def __getitem__(self, column: str) -> Array:
        if column not in self._read:
            self._read[column] = self.photos.rows(column, self.ids)
        return self._read[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self.photos.stored)

    def __len__(self) -> int:
        return len(self.photos.stored)


@kernel
def _scan(blocks: Array, live: Array, places: Array, k: int, tallies: Array, keys: Array) -> None:
    totals = np.empty(BLOCK, np.uint16)
    for block in range(len(blocks)):
        if not live[block].any():
            continue
        totals[:] = 0
        for place in places:
            row = blocks[block, place]
            for slot in range(BLOCK):
                totals[slot] += row[slot]
        for slot in range(BLOCK):
            if totals[slot] < tallies[0, LIMIT] and live[block, slot >> 3] >> (slot & 7) & 1:
                offer(tallies, keys, 0, k, np.int64(totals[slot]), block * BLOCK + slot)

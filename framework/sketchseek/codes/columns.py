"""How the bytes that are kept of each photo are laid out, in memory and on disk alike."""

from typing import Literal

import attrs
import numpy as np

from sketchseek.codes.planes import (
    BLOCK,
    PLANE_WORDS,
    block_count,
    codes_of,
    empty_planes,
    fill_blocks,
    plane_count,
)
from sketchseek.data.arrays import Array

type Order = Literal["rows", "bytes", "bits"]


@attrs.frozen
class Column:
    """The same number of bytes for each photo.

    Attributes
    ----------
    order : "rows", "bytes" or "bits"
        "rows" keeps a photo's bytes together, for reading a shortlist. The others suit a scan:
        in each block of photos, they keep each byte, or each bit, of all the photos together.
    """

    width: int
    order: Order = attrs.field(
        default="rows", validator=attrs.validators.in_(("rows", "bytes", "bits"))
    )

    @property
    def span(self) -> int:
        """How many photos one step along the stored array's first axis holds."""
        return 1 if self.order == "rows" else BLOCK

    @property
    def dtype(self) -> type:
        return np.uint64 if self.order == "bits" else np.uint8

    def shape(self, slots: int) -> tuple[int, ...]:
        return {
            "rows": (slots, self.width),
            "bytes": (block_count(slots), self.width, BLOCK),
            "bits": (block_count(slots), plane_count(8 * self.width), PLANE_WORDS),
        }[self.order]

    def pack(self, rows: Array) -> Array:
        """The stored form of uint8 rows."""
        if self.order == "rows":
            return np.ascontiguousarray(rows)
        if self.order == "bytes":
            padded = np.pad(rows, ((0, -len(rows) % BLOCK), (0, 0)))
            return padded.reshape(block_count(len(rows)), BLOCK, self.width).swapaxes(1, 2).copy()
        blocks = empty_planes(*self.shape(len(rows))[:-1])
        fill_blocks(blocks, rows)
        return blocks

    def rows(self, stored: Array, ids: Array) -> Array:
        """The uint8 rows of some photos."""
        if self.order == "rows":
            return np.asarray(stored[ids])
        if self.order == "bytes":
            return np.asarray(stored[ids // BLOCK, :, ids % BLOCK])
        if len(ids) and not 0 <= ids.min() <= ids.max() < BLOCK * len(stored):
            raise IndexError("the ids are not all in the column")
        return codes_of(read_only(stored), self.width, np.array(ids, np.int64))


def read_only(array: Array) -> Array:
    """So that one compiled kernel serves arrays and memory maps."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view

"""The entries of an index, in three files that only ever grow.

A photo's slot is its row in all three. Bytes past the last committed slot mean nothing, and an
append rewrites a block's committed codes with the same bits, so a write that is cut short harms
neither a reader nor the next writer.
"""

import mmap
import os
from pathlib import Path

import attrs
import numpy as np

from sketchseek.codes.hamming import HammingIndex
from sketchseek.codes.lookup import LookupIndex, byte_blocks
from sketchseek.codes.planes import (
    BLOCK,
    PLANE_WORDS,
    block_count,
    empty_blocks,
    from_block,
    plane_count,
    to_block,
)
from sketchseek.data.arrays import Array
from sketchseek.errors import PhotoIndexError
from sketchseek.retrieval.collection import Collection, Entries

_NAMES = ("codes", "doubts", "records")


@attrs.frozen
class Columns:
    folder: Path
    distance: str
    bits: int
    objects: int
    record_bytes: int

    def create(self) -> None:
        for name in _NAMES:
            (self.folder / name).write_bytes(b"")

    def collection(self, slots: int, live: Array) -> Collection:
        codes, doubts, records = self._maps(slots)
        if self.distance == "lookup":
            return Collection(LookupIndex(codes, live), records, doubts)
        return Collection(HammingIndex.over(codes, self.bits, live), records, doubts)

    def read_block(self, slots: int, block: int) -> Entries:
        codes, doubts, records = self._maps(slots)
        own = records[block * BLOCK : (block + 1) * BLOCK]
        rows = codes[block].T if self.distance == "lookup" else from_block(codes[block], self.bits)
        return Entries(rows[: len(own)], own, doubts[block].T[: len(own)])

    def append(self, slots: int, entries: Entries) -> None:
        """Write entries after the first ``slots``, and wait until they are on the disk."""
        first, codes, doubts = slots // BLOCK, entries.codes, entries.doubts
        if slots % BLOCK:
            tail = self.read_block(slots, first)
            codes, doubts = np.vstack([tail.codes, codes]), np.vstack([tail.doubts, doubts])
        rows = (self._blocks(codes), first), (byte_blocks(doubts), first), (entries.records, slots)
        for name, (values, start) in zip(_NAMES, rows, strict=True):
            with (self.folder / name).open("r+b") as file:
                file.seek(start * values[0].nbytes)
                file.write(values.tobytes())
                file.flush()
                os.fsync(file.fileno())

    def _blocks(self, codes: Array) -> Array:
        if self.distance == "lookup":
            return byte_blocks(codes)
        blocks = empty_blocks(block_count(len(codes)), self.bits)
        for number, block in enumerate(blocks):
            to_block(codes[number * BLOCK : (number + 1) * BLOCK], block)
        return blocks

    def _maps(self, slots: int) -> tuple[Array, Array, Array]:
        blocks = block_count(slots)
        return (
            self._map("codes", np.uint8, (blocks, self.bits // 8, BLOCK))
            if self.distance == "lookup"
            else self._map("codes", np.uint64, (blocks, plane_count(self.bits), PLANE_WORDS)),
            self._map("doubts", np.uint8, (blocks, self.objects, BLOCK)),
            self._map("records", np.uint8, (slots, self.record_bytes)),
        )

    def _map(self, name: str, dtype: type, shape: tuple[int, ...]) -> Array:
        size, path = int(np.prod(shape)) * np.dtype(dtype).itemsize, self.folder / name
        if size == 0:
            return np.empty(shape, dtype)
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size < size:
                raise PhotoIndexError(
                    f"{path}: is cut short. Index the photos again in a new folder."
                )
            mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
        if name == "records" and hasattr(mmap, "MADV_RANDOM"):
            mapped.madvise(mmap.MADV_RANDOM)  # a shortlist is scattered, so reading ahead is waste
        return np.frombuffer(mapped, dtype).reshape(shape)

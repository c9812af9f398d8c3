"""The entries of an index, in a file for each column. They only ever grow.

A photo's slot is its row in each. Bytes past the last committed slot mean nothing, and an
append rewrites a block's committed codes with the same bits, so a write that is cut short harms
neither a reader nor the next writer.
"""

import mmap
import os
from collections.abc import Mapping
from pathlib import Path

import attrs
import numpy as np

from sketchseek.codes.collection import Collection, Records
from sketchseek.codes.columns import Column
from sketchseek.codes.distance import Distance
from sketchseek.data.arrays import Array
from sketchseek.errors import PhotoIndexError

# Format 1 had another name for this file.
_FORMAT_1_FILES = {"surprisals": "doubts"}


@attrs.frozen
class ColumnFiles:
    folder: Path
    columns: Mapping[str, Column]

    def _path(self, name: str) -> Path:
        return self.folder / _FORMAT_1_FILES.get(name, name)

    def create(self) -> None:
        for name in self.columns:
            self._path(name).write_bytes(b"")

    def collection(self, slots: int, distance: type[Distance], live: Array) -> Collection:
        stored = {name: self._map(name, slots) for name in self.columns}
        return Collection(self.columns, stored, distance, live)

    def read(self, slots: int, ids: Array) -> dict[str, Array]:
        return {name: own.rows(self._map(name, slots), ids) for name, own in self.columns.items()}

    def append(self, slots: int, entries: Records) -> None:
        """Write entries after the first ``slots``, and wait until they are on the disk."""
        for name, column in self.columns.items():
            first = slots // column.span
            tail = column.rows(self._map(name, slots), np.arange(first * column.span, slots))
            values = column.pack(np.vstack([tail, entries[name]]))
            with self._path(name).open("r+b") as file:
                file.seek(first * values[0].nbytes)
                file.write(values.tobytes())
                file.flush()
                os.fsync(file.fileno())

    def _map(self, name: str, slots: int) -> Array:
        column, path = self.columns[name], self._path(name)
        shape, dtype = column.shape(slots), column.dtype
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        if size == 0:
            return np.empty(shape, dtype)
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size < size:
                raise PhotoIndexError(
                    f"{path}: is cut short. Index the photos again in a new folder."
                )
            mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
        if column.order == "rows" and name != "codes" and hasattr(mmap, "MADV_RANDOM"):
            mapped.madvise(mmap.MADV_RANDOM)  # a shortlist is scattered, so reading ahead is waste
        return np.frombuffer(mapped, dtype).reshape(shape)

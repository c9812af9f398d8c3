"""The entries of an index: a file for each column, which only ever grows, and its checksums.

A photo's slot is its row in every column. Bytes past the last committed slot mean nothing, and an
append rewrites a block's committed entries with the same bits, so a write that is cut short harms
neither a reader nor the next writer.

The ledger commits a checksum for each block of each column. A column of records also has one for
each row, so that a search checks only its shortlist.
"""

import mmap
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import attrs
import numpy as np
from xxhash import xxh3_64_intdigest

from sketchseek.codes.collection import CODES, Collection, Records
from sketchseek.codes.columns import Column
from sketchseek.codes.distance import Distance
from sketchseek.codes.planes import BLOCK, block_count, to_flags
from sketchseek.data.arrays import Array
from sketchseek.errors import PhotoIndexError
from sketchseek.runtime.threads import parallel_map

_ROW_CHECKSUM = Column(8)
_ADVICE = "Restore the index from a backup, or index the photos into a new folder."


@attrs.frozen
class ColumnFiles:
    folder: Path
    columns: Mapping[str, Column]
    is_format_1: bool = False

    def file(self, name: str) -> Path:
        if self.is_format_1:
            return self.folder / ("doubts" if name == "surprisals" else name)
        return self.folder / f"{name}.column"

    def row_checksums(self, name: str) -> Path | None:
        is_record = name != CODES and self.columns[name].order == "rows" and not self.is_format_1
        return self.folder / f"{name}.checksums" if is_record else None

    def names(self) -> list[str]:
        return [path.name for path in self._layouts()]

    def _layouts(self) -> dict[Path, Column]:
        layouts = {self.file(name): column for name, column in self.columns.items()}
        return layouts | dict.fromkeys(
            filter(None, map(self.row_checksums, self.columns)), _ROW_CHECKSUM
        )

    def create(self) -> None:
        for path in self._layouts():
            path.write_bytes(b"")

    def is_empty(self) -> bool:
        return not any(path.exists() and path.stat().st_size for path in self._layouts())

    def status(self, slots: int) -> tuple[int, ...]:
        """When each file was last written. One that is too short for its entries is refused."""
        times = []
        for path, column in self._layouts().items():
            status = path.stat()
            if status.st_size < _size(column, slots):
                raise PhotoIndexError(f"{path}: is cut short. {_ADVICE}")
            times.append(status.st_ctime_ns)
        return tuple(times)

    def append(self, slots: int, checksums: Array, entries: Records) -> Array:
        """Write entries after the first ``slots``, and wait until they are on the disk.

        Takes and gives the checksums of all blocks, as ``(blocks, columns)``.
        """
        first, count = slots // BLOCK, slots + len(entries[CODES])
        before = MappedColumns(self, slots, checksums)
        tail = before.block(first, np.arange(first * BLOCK, slots))  # so no damage is signed anew
        for name, column in self.columns.items():
            start = slots if column.order == "rows" else first * BLOCK
            rows = np.vstack([tail[name][start - first * BLOCK :], entries[name]])
            _write(self.file(name), _size(column, start), column.pack(rows))
            if path := self.row_checksums(name):
                _write(path, 8 * slots, _row_checksums(rows, np.arange(slots, count)))
        after = MappedColumns(self, count, None)
        blocks = range(first, block_count(count))
        fresh = [[after.checksum(name, block) for name in self.columns] for block in blocks]
        return np.vstack(
            [checksums[:first].reshape(first, len(self.columns)), np.array(fresh, "<u8")]
        )


class MappedColumns(Mapping[str, Array]):
    """The committed entries, memory-mapped. Nothing is handed out before it has been checked.

    Format 1 has no ``checksums``.
    """

    def __init__(self, files: ColumnFiles, slots: int, checksums: Array | None) -> None:
        self.files, self.slots, self._checksums = files, slots, checksums
        self.status = files.status(slots)
        self._stored, self._row_checksums = dict[str, Array](), dict[str, Array]()
        for name, column in files.columns.items():
            path = files.row_checksums(name)
            self._stored[name] = _map(files.file(name), column, slots, is_scattered=bool(path))
            if path:
                self._row_checksums[name] = _map(path, _ROW_CHECKSUM, slots).view("<u8")[:, 0]
        self._sound = {name: np.zeros(block_count(slots), np.bool_) for name in files.columns}

    def __getitem__(self, name: str) -> Array:
        """A whole column, for a scan."""
        if len(unchecked := np.flatnonzero(~self._sound[name])):
            parallel_map(lambda block: self._check(name, block), unchecked.tolist())
        return self._stored[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)

    def collection(self, distance: type[Distance], live: Array) -> Collection:
        return _CheckedCollection(self.files.columns, self, distance, live)

    def rows(self, name: str, slots: Array) -> Array:
        column = self.files.columns[name]
        if name not in self._row_checksums:
            return column.rows(self[name], slots)
        rows = column.rows(self._stored[name], slots)
        if (_row_checksums(rows, slots) != self._row_checksums[name][slots]).any():
            raise self._damaged(name)
        return rows

    def block(self, block: int, slots: Array) -> dict[str, Array]:
        """Every column's rows for some slots of one block."""
        for name in self._stored if len(slots) else ():
            self._check(name, block)
        return {n: column.rows(self._stored[n], slots) for n, column in self.files.columns.items()}

    def check_all(self, name: str) -> None:
        for block in range(block_count(self.slots)):
            self._check(name, block)
            if name in self._row_checksums:
                self.rows(name, np.arange(block * BLOCK, min((block + 1) * BLOCK, self.slots)))

    def trust(self, earlier: MappedColumns) -> None:
        """Take over what was checked before a writer added more."""
        full = earlier.slots // BLOCK
        for name, sound in self._sound.items():
            sound[:full] = earlier._sound[name][:full]

    def checksum(self, name: str, block: int) -> int:
        """Of the block's committed entries, whatever follows them."""
        stored, order = self._stored[name], self.files.columns[name].order
        count = min(self.slots - block * BLOCK, BLOCK)
        if order == "rows":
            values = stored[block * BLOCK : block * BLOCK + count]
        elif order == "bytes":
            values = stored[block, :, :count]
        else:
            values = (
                stored[block] & to_flags(np.ones(count, np.bool_))
                if count < BLOCK
                else stored[block]
            )
        return xxh3_64_intdigest(np.ascontiguousarray(values).data, block)

    def _check(self, name: str, block: int) -> None:
        if self._checksums is not None:
            expected = self._checksums[block, list(self._stored).index(name)]
            if self.checksum(name, block) != int(expected):
                raise self._damaged(name)
        self._sound[name][block] = True

    def _damaged(self, name: str) -> PhotoIndexError:
        return PhotoIndexError(
            f"{self.files.file(name)}: is damaged: a checksum differs. {_ADVICE}"
        )


class _CheckedCollection(Collection):
    stored: MappedColumns

    def rows(self, column: str, ids: Array) -> Array:
        return self.stored.rows(column, ids)


def _row_checksums(rows: Array, slots: Array) -> Array:
    """Seeded with the slot, so that a sound row in the wrong place fails too."""
    pieces = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel().tolist()
    return np.array(list(map(xxh3_64_intdigest, pieces, slots.tolist(), strict=True)), "<u8")


def _size(column: Column, slots: int) -> int:
    return int(np.prod(column.shape(slots))) * np.dtype(column.dtype).itemsize


def _write(path: Path, offset: int, values: Array) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(values.tobytes())
        file.flush()
        os.fsync(file.fileno())


def _map(path: Path, column: Column, slots: int, is_scattered: bool = False) -> Array:
    if not (size := _size(column, slots)):
        return np.empty(column.shape(slots), column.dtype)
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
    if is_scattered and hasattr(mmap, "MADV_RANDOM"):
        mapped.madvise(mmap.MADV_RANDOM)  # reading ahead of a shortlist's rows is waste
    return np.frombuffer(mapped, column.dtype).reshape(column.shape(slots))

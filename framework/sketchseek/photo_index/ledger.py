"""The SQLite side of an index: which file is in which slot, and which slots count.

It uses a rollback journal. With a write-ahead log, even a search would need to create files, which
a full or read-only disk does not allow.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchseek.codes.planes import BLOCK, PLANE_WORDS, block_count
from sketchseek.data.arrays import Array

# Paths are bytes, since a file name need not be text.
_SCHEMA = """
BEGIN;
CREATE TABLE photos (
    slot INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, size INTEGER, modified INTEGER, digest BLOB
);
CREATE INDEX photos_by_digest ON photos (digest);
CREATE TABLE skipped (path BLOB PRIMARY KEY, size INTEGER, modified INTEGER, reason TEXT);
CREATE TABLE mounts (path BLOB PRIMARY KEY);
CREATE TABLE live (block INTEGER PRIMARY KEY, flags BLOB NOT NULL);
CREATE TABLE state (slots INTEGER NOT NULL, revision INTEGER NOT NULL);
INSERT INTO state VALUES (0, random() / 2);
COMMIT;
"""


class Photo(NamedTuple):
    path: bytes
    size: int
    modified: int
    digest: bytes


class Ledger:
    def __init__(self, folder: Path, create: bool = False) -> None:
        address = (
            f"{(folder / 'photos.sqlite').absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
        )
        self._db = sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)
        if create:
            self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN")
            yield

    def state(self) -> tuple[int, int]:
        """How many slots are taken, and a number that changes whenever the live ones do."""
        slots, revision = self._db.execute("SELECT slots, revision FROM state").fetchone()
        return slots, revision

    def live(self) -> Array:
        flags = b"".join(
            row[0] for row in self._db.execute("SELECT flags FROM live ORDER BY block")
        )
        return np.frombuffer(flags, np.uint64).reshape(block_count(self.state()[0]), PLANE_WORDS)

    def paths(self, slots: Iterable[int]) -> list[bytes | None]:
        return [None if photo is None else photo.path for photo in self.photos_at(slots)]

    def photos_at(self, slots: Iterable[int]) -> list[Photo | None]:
        return [next(self._photos("slot = ?", slot), (slot, None))[1] for slot in slots]

    def photo_at(self, path: bytes) -> tuple[int, Photo] | None:
        return next(self._photos("path = ?", path), None)

    def photos_with(self, digest: bytes, before: int) -> list[tuple[int, Photo]]:
        return list(self._photos("digest = ? AND slot < ?", digest, before))

    def photos_in(self, block: int) -> list[tuple[int, Photo]]:
        return list(self._photos("slot >= ? AND slot < ?", block * BLOCK, (block + 1) * BLOCK))

    def _photos(self, condition: str, *values: object) -> Iterator[tuple[int, Photo]]:
        rows = self._db.execute(f"SELECT * FROM photos WHERE {condition} ORDER BY slot", values)
        return ((slot, Photo(*rest)) for slot, *rest in rows.fetchall())

    def slots_under(self, prefix: bytes) -> Array:
        """``prefix`` is a folder with its closing separator."""
        rows = self._db.execute(
            "SELECT slot FROM photos WHERE path >= ? AND path < ?", _span(prefix)
        )
        return np.fromiter((slot for (slot,) in rows), np.int64)

    def add(self, photos: Sequence[Photo]) -> None:
        """Give photos the next slots."""
        first = self.state()[0]
        rows = ((slot, *photo) for slot, photo in enumerate(photos, first))
        self._db.executemany("INSERT INTO photos VALUES (?, ?, ?, ?, ?)", rows)
        self._db.execute("UPDATE state SET slots = slots + ?", (len(photos),))
        self._flag(np.arange(first, first + len(photos)), True)

    def update(self, slot: int, photo: Photo) -> None:
        query = "UPDATE photos SET path = ?, size = ?, modified = ?, digest = ? WHERE slot = ?"
        self._db.execute(query, (*photo, slot))

    def remove(self, slots: Sequence[int] | Array) -> None:
        self._db.executemany("DELETE FROM photos WHERE slot = ?", ((int(slot),) for slot in slots))
        self._flag(np.array(slots, np.int64), False)

    def _flag(self, slots: Array, value: bool) -> None:
        for block in np.unique(slots // BLOCK).tolist():
            row = self._db.execute("SELECT flags FROM live WHERE block = ?", (block,)).fetchone()
            flags = np.unpackbits(
                np.frombuffer(row[0] if row else bytes(BLOCK // 8), np.uint8), bitorder="little"
            )
            flags[slots[slots // BLOCK == block] % BLOCK] = value
            packed = np.packbits(flags, bitorder="little").tobytes()
            self._db.execute("INSERT OR REPLACE INTO live VALUES (?, ?)", (block, packed))
            self._db.execute("UPDATE state SET revision = revision + 1")

    def reason_skipped(self, path: bytes, size: int, modified: int) -> str | None:
        query = "SELECT reason FROM skipped WHERE path = ? AND size = ? AND modified = ?"
        reason: str | None = (self._db.execute(query, (path, size, modified)).fetchone() or [None])[
            0
        ]
        return reason

    def skip(self, path: bytes, size: int, modified: int, reason: str) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO skipped VALUES (?, ?, ?, ?)", (path, size, modified, reason)
        )

    def forget_skipped(self, prefix: bytes, keep: set[bytes]) -> None:
        rows = self._db.execute(
            "SELECT path FROM skipped WHERE path >= ? AND path < ?", _span(prefix)
        )
        gone = [row for row in rows.fetchall() if row[0] not in keep]
        self._db.executemany("DELETE FROM skipped WHERE path = ?", gone)

    def mounts(self) -> set[bytes]:
        return {path for (path,) in self._db.execute("SELECT path FROM mounts")}

    def add_mounts(self, paths: Iterable[bytes]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO mounts VALUES (?)", ((path,) for path in paths))

    def copy_notes_to(self, other: Ledger) -> None:
        other.add_mounts(self.mounts())
        for row in self._db.execute("SELECT * FROM skipped"):
            other.skip(*row)


def _span(prefix: bytes) -> tuple[bytes, bytes]:
    return prefix, prefix[:-1] + bytes([prefix[-1] + 1])

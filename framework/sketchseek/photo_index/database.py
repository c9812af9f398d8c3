"""What the ledgers of all formats share: an SQLite file, and the rows that they give.

It uses a rollback journal. With a write-ahead log, even a search would need to create files, which
a full or read-only disk does not allow. Paths are bytes, since a file name need not be text.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from sketchseek.data.arrays import Array

LEDGER_FILES = ("photos.sqlite", "photos.sqlite-journal")
SEPARATOR = os.fsencode(os.sep)
#: The bits of a file's ``role``. Of a photo's files, one of the lowest role is shown.
LINKED, RAW = 1, 2


class PhotoFile(NamedTuple):
    """``modified`` is in microseconds: nanoseconds overflow SQLite's integers in the year 2262."""

    path: bytes
    size: int
    modified: int
    role: int = 0


class Photo(NamedTuple):
    """An entry of the index. Times are ISO text, and ``keywords`` is None until they are read."""

    digest: bytes
    files: Sequence[PhotoFile]
    taken: str | None = None
    keywords: str | None = None
    date: str | None = None


class Database:
    def __init__(self, folder: Path, mode: str = "rw") -> None:
        address = sqlite_address((folder / LEDGER_FILES[0]).absolute(), mode)
        self._db = sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN")
            yield

    def state(self) -> tuple[int, int]:
        """How many slots are taken, and a number that changes whenever a search could."""
        slots, revision = self._db.execute("SELECT slots, revision FROM state").fetchone()
        return slots, revision

    def skipped(self) -> list[tuple[bytes, str]]:
        return self._db.execute("SELECT path, reason FROM skipped ORDER BY path").fetchall()

    def check(self) -> None:
        [verdict] = self._db.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict)

    def _integers(self, query: str, *values: object) -> Array:
        return np.fromiter((value for (value,) in self._db.execute(query, values)), np.int64)


def sqlite_address(path: PurePath, mode: str) -> str:
    """Separators are quoted too, or SQLite would take a network path's server for a URI's host."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"


def as_folder(path: str | bytes | PurePath) -> bytes:
    """With a closing separator, so that it is a prefix of just what is inside it."""
    return os.fsencode(path).rstrip(SEPARATOR) + SEPARATOR


def split(path: bytes) -> tuple[bytes, bytes]:
    """The folder that a file or a folder is in, and its name there."""
    folder, _, name = path.rstrip(SEPARATOR).rpartition(SEPARATOR)
    return folder + SEPARATOR, name


def span(folder: bytes) -> tuple[bytes, bytes]:
    """The range of the paths inside a folder."""
    return folder, folder[:-1] + bytes([folder[-1] + 1])

"""The SQLite side of an index: its photos, the files that hold each, and their dates and words.

Filters need a value for each of millions of slots in a millisecond, so those are kept as arrays,
a block to a row. They and the words are derived from the other tables as a transaction ends.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
from xxhash import xxh3_64_digest

from sketchseek.codes.planes import BLOCK, PLANE_WORDS, block_count
from sketchseek.data.arrays import Array
from sketchseek.photo_index.database import Database, Photo, PhotoFile, span, split
from sketchseek.photo_index.words import words_of

_WORDS = (
    "fts5(words, detail = none, columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2')"
)
_SCHEMA = f"""
BEGIN;
CREATE TABLE state (slots INTEGER NOT NULL, revision INTEGER NOT NULL);
INSERT INTO state VALUES (0, random() / 2);
CREATE TABLE photos (
    slot INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, taken TEXT, keywords TEXT, date TEXT
);
CREATE INDEX unread ON photos (slot) WHERE keywords IS NULL;
CREATE INDEX fileless ON photos (slot) WHERE date IS NULL;
CREATE TABLE folders (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, inode TEXT, label BLOB);
CREATE TABLE files (
    folder INTEGER, name BLOB, size INTEGER, modified INTEGER, role INTEGER, slot INTEGER,
    is_copy INTEGER DEFAULT 0, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE INDEX files_by_slot ON files (slot);
CREATE INDEX copies ON files (folder, slot) WHERE is_copy;
CREATE TABLE arrays (name TEXT, block INTEGER, checksum BLOB, data BLOB, PRIMARY KEY (name, block));
CREATE VIRTUAL TABLE photo_words USING {_WORDS};
CREATE VIRTUAL TABLE folder_words USING {_WORDS};
CREATE TABLE skipped (
    path BLOB PRIMARY KEY, size INTEGER, modified INTEGER, reason TEXT, readers TEXT
);
CREATE TABLE roots (path BLOB PRIMARY KEY);
CREATE TABLE mounts (path BLOB PRIMARY KEY, is_link INTEGER);
CREATE TABLE excludes (pattern BLOB PRIMARY KEY);
CREATE TABLE moves (old BLOB PRIMARY KEY, new BLOB);
COMMIT;
"""
_NOTES = ("folders", "skipped", "roots", "mounts", "excludes", "moves")
_INSIDE = "path >= ? AND path < ?"
_FOLDERS_INSIDE = f"SELECT id FROM folders WHERE {_INSIDE}"


class Ledger(Database):
    def __init__(self, folder: Path, mode: str = "rw") -> None:
        super().__init__(folder, mode)
        self._touched: set[int] = set()
        self._folder_ids: dict[bytes, int] = {}

    @classmethod
    def create(cls, folder: Path) -> Self:
        ledger = cls(folder, "rwc")
        ledger._db.executescript(_SCHEMA)
        return ledger

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._touched, self._folder_ids, changes = set(), {}, self._db.total_changes
        with super().transaction():
            yield
            for block, slots in groupby(sorted(self._touched), lambda slot: slot // BLOCK):
                self._derive(block, list(slots))
            if self._db.total_changes != changes:
                self._db.execute("UPDATE state SET revision = revision + 1")

    # Arrays.

    def live(self) -> Array:
        """A bit for each slot, set if a file holds its photo."""
        return self._array("live").view(np.uint64).reshape(-1, PLANE_WORDS)

    def checksums(self) -> Array:
        blocks = block_count(self.state()[0])
        return self._array("checksums").view("<u8").reshape(blocks, -1 if blocks else 0)

    def times(self) -> Array:
        """Each slot's date, as :func:`as_seconds` gives it."""
        return self._array("times").view("<i8")

    def main_folders(self) -> Array:
        """For each slot, the id of the folder of its first file."""
        return self._array("folders").view("<i4")

    def check(self) -> None:
        super().check()
        with self.transaction():
            for name in ("live", "checksums", "times", "folders"):
                self._array(name)

    def _array(self, name: str) -> Array:
        blocks = range(block_count(self.state()[0]))
        return np.frombuffer(b"".join([self._block(name, block) for block in blocks]), np.uint8)

    def _block(self, name: str, block: int) -> bytes:
        query = "SELECT checksum, data FROM arrays WHERE name = ? AND block = ?"
        checksum, data = self._db.execute(query, (name, block)).fetchone() or (None, b"")
        if not isinstance(data, bytes) or checksum != xxh3_64_digest(data):
            raise sqlite3.DatabaseError(f"the checksum of the array {name!r} differs")
        return data

    def _put_block(self, name: str, block: int, data: bytes) -> None:
        row = name, block, xxh3_64_digest(data), data
        self._db.execute("INSERT OR REPLACE INTO arrays VALUES (?, ?, ?, ?)", row)

    def _derive(self, block: int, slots: list[int]) -> None:
        times = np.frombuffer(self._block("times", block), "<i8").copy()
        folders = np.frombuffer(self._block("folders", block), "<i4").copy()
        for slot in slots:
            times[slot % BLOCK], folders[slot % BLOCK] = self._derive_photo(slot)
        self._put_block("times", block, times.tobytes())
        self._put_block("folders", block, folders.tobytes())
        self._put_block("live", block, np.packbits(folders > 0, bitorder="little").tobytes())

    def _derive_photo(self, slot: int) -> tuple[int, int]:
        """Its time and its first file's folder, which are 0 if it has no file."""
        run, photo = self._db.execute, self.photo_at(slot)
        run("DELETE FROM photo_words WHERE rowid = ?", (slot,))
        if photo is None:
            run("UPDATE photos SET date = NULL WHERE slot = ?", (slot,))
            return 0, 0
        date = photo.taken or _local_time(photo.files[0].modified)
        folder, name = self._key(photo.files[0].path)
        stems = {split(file.path)[1].rpartition(b".")[0] for file in photo.files}
        words = words_of(" ".join([*map(os.fsdecode, sorted(stems)), photo.keywords or ""]))
        run("UPDATE photos SET date = ? WHERE slot = ?", (date, slot))
        run(
            "UPDATE files SET is_copy = NOT is_copy "
            "WHERE slot = ? AND is_copy = (folder = ? AND name = ?)",
            (slot, folder, name),
        )
        run("INSERT INTO photo_words (rowid, words) VALUES (?, ?)", (slot, " ".join(words)))
        return as_seconds(datetime.fromisoformat(date)), folder

    # Photos.

    def photo_at(self, slot: int) -> Photo | None:
        if not (files := self.files_of(slot)):
            return None
        query = "SELECT digest, taken, keywords, date FROM photos WHERE slot = ?"
        digest, *rest = self._db.execute(query, (slot,)).fetchone()
        return Photo(digest, files, *rest)

    def photos_in(self, block: int) -> dict[int, Photo]:
        slots = range(block * BLOCK, min((block + 1) * BLOCK, self.state()[0]))
        return {slot: photo for slot in slots if (photo := self.photo_at(slot))}

    def slot_of(self, digest: bytes) -> int | None:
        row = self._db.execute("SELECT slot FROM photos WHERE digest = ?", (digest,)).fetchone()
        return row[0] if row else None

    def add(self, photos: Sequence[Photo], checksums: Array) -> None:
        """Give photos the next slots. ``checksums`` are what appending their entries gave."""
        first = self.state()[0]
        for block in range(first // BLOCK, len(checksums)):
            self._put_block("checksums", block, checksums[block].tobytes())
            if block >= block_count(first):
                self._put_block("times", block, bytes(8 * BLOCK))
                self._put_block("folders", block, bytes(4 * BLOCK))
        self._db.execute("UPDATE state SET slots = slots + ?", (len(photos),))
        for slot, photo in enumerate(photos, first):
            row = slot, photo.digest, photo.taken, photo.keywords
            self._db.execute("INSERT INTO photos VALUES (?, ?, ?, ?, NULL)", row)
            for file in photo.files:
                self.put_file(file, slot)

    def unread(self) -> Array:
        """The slots of photos from format 1 whose date and keywords are still to be read."""
        return self._integers("SELECT slot FROM photos WHERE keywords IS NULL")

    def has_unread(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM photos WHERE keywords IS NULL").fetchone())

    def describe(self, slot: int, taken: str | None, keywords: str) -> None:
        query = "UPDATE photos SET taken = ?, keywords = ? WHERE slot = ?"
        self._db.execute(query, (taken, keywords, slot))
        self._touched.add(slot)

    def prune(self) -> None:
        """Drop photos and folders with no file. Until then, a file that moved can claim them."""
        empty = "FROM folders WHERE NOT EXISTS (SELECT 1 FROM files WHERE folder = id)"
        self._db.execute("DELETE FROM photos WHERE date IS NULL")
        self._db.execute(f"DELETE FROM folder_words WHERE rowid IN (SELECT id {empty})")
        self._db.execute(f"DELETE {empty}")
        self._folder_ids.clear()

    # Files.

    def files_of(self, slot: int) -> list[PhotoFile]:
        """The original first: no link, not RAW, the oldest, and with the shortest path."""
        rows = self._db.execute(
            "SELECT path, name, size, modified, role FROM files JOIN folders ON folder = id "
            "WHERE slot = ?",
            (slot,),
        )
        files = [PhotoFile(folder + name, *rest) for folder, name, *rest in rows]
        return sorted(files, key=lambda file: (file.role, file.modified, len(file.path), file.path))

    def files_with(self, digest: bytes) -> list[PhotoFile]:
        slot = self.slot_of(digest)
        return [] if slot is None else self.files_of(slot)

    def files_in(self, folder: bytes) -> list[tuple[bytes, int, int, int]]:
        """The name, size, time and role of each."""
        return self._db.execute(
            "SELECT name, size, modified, role FROM files "
            "WHERE folder = (SELECT id FROM folders WHERE path = ?)",
            (folder,),
        ).fetchall()

    def slot_at(self, path: bytes) -> int | None:
        query = "SELECT slot FROM files JOIN folders ON folder = id WHERE path = ? AND name = ?"
        row = self._db.execute(query, split(path)).fetchone()
        return row[0] if row else None

    def put_file(self, file: PhotoFile, slot: int) -> None:
        self.remove_file(file.path)
        row = *self._key(file.path), file.size, file.modified, file.role, slot
        self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, 0)", row)
        self._touched.add(slot)

    def remove_file(self, path: bytes) -> bool:
        return bool(
            self._remove(
                "folder = (SELECT id FROM folders WHERE path = ?) AND name = ?", *split(path)
            )
        )

    def forget(self, folder: bytes) -> int:
        """Remove all that is known of a folder and those inside it. Gives the number of files."""
        for table in ("skipped", "roots", "mounts"):
            self._db.execute(f"DELETE FROM {table} WHERE {_INSIDE}", span(folder))
        return self._remove(f"folder IN ({_FOLDERS_INSIDE})", *span(folder))

    def _remove(self, condition: str, *values: object) -> int:
        query = f"DELETE FROM files WHERE {condition} RETURNING slot"
        slots = [slot for (slot,) in self._db.execute(query, values)]
        self._touched.update(slots)
        return len(slots)

    def _key(self, path: bytes) -> tuple[int, bytes]:
        folder, name = split(path)
        return self._folder_id(folder), name

    # Folders.

    def _folder_id(self, path: bytes) -> int:
        if path not in self._folder_ids:
            row = self._db.execute("SELECT id FROM folders WHERE path = ?", (path,)).fetchone()
            insert = "INSERT INTO folders (path) VALUES (?) RETURNING id"
            [self._folder_ids[path]] = row or self._db.execute(insert, (path,)).fetchone()
            if not row:
                self.describe_folder(path, None, split(path)[1])
        return self._folder_ids[path]

    def folders(self, inside: bytes) -> dict[bytes, tuple[str | None, bytes]]:
        """Each one's inode, and its label: the part of its path that counts in a text search."""
        query = f"SELECT path, inode, label FROM folders WHERE {_INSIDE}"
        return {
            path: (inode, label) for path, inode, label in self._db.execute(query, span(inside))
        }

    def describe_folder(self, path: bytes, inode: str | None, label: bytes) -> None:
        number = self._folder_id(path)
        query = "UPDATE folders SET inode = ?, label = ? WHERE id = ?"
        self._db.execute(query, (inode, label, number))
        self._put_folder_words(number, label)

    def _put_folder_words(self, number: int, label: bytes) -> None:
        row = number, " ".join(words_of(os.fsdecode(label)))
        self._db.execute("INSERT OR REPLACE INTO folder_words (rowid, words) VALUES (?, ?)", row)

    def file_counts(self) -> dict[bytes, int]:
        query = "SELECT path, count(*) FROM files JOIN folders ON folder = id GROUP BY folder"
        return dict(self._db.execute(query).fetchall())

    def folders_under(self, folder: bytes) -> tuple[Array, Array]:
        """The ids of the folders inside one, and the slots that have a copy in them."""
        return self._with_copies(_FOLDERS_INSIDE, *span(folder))

    def folders_named(self, word: str) -> tuple[Array, Array]:
        return self._with_copies("SELECT rowid FROM folder_words(?)", f'"{word}"')

    def photos_named(self, word: str) -> Array:
        return self._integers("SELECT rowid FROM photo_words(?)", f'"{word}"')

    def _with_copies(self, folders: str, *values: object) -> tuple[Array, Array]:
        copies = f"SELECT slot FROM files INDEXED BY copies WHERE is_copy AND folder IN ({folders})"
        return self._integers(folders, *values), self._integers(copies, *values)

    # Notes for the next run.

    def skipped_under(self, folder: bytes) -> dict[bytes, tuple[int, int, str, str]]:
        """Each file's size and time, why it was skipped, and the readers that were tried."""
        rows = self._db.execute(f"SELECT * FROM skipped WHERE {_INSIDE}", span(folder))
        return {path: tuple(rest) for path, *rest in rows}

    def skip(self, file: PhotoFile, reason: str, readers: str) -> None:
        row = *file[:3], reason.encode(errors="replace").decode(), readers
        self._db.execute("INSERT OR REPLACE INTO skipped VALUES (?, ?, ?, ?, ?)", row)

    def unskip(self, paths: Iterable[bytes]) -> None:
        self._db.executemany("DELETE FROM skipped WHERE path = ?", zip(paths))

    def roots(self) -> list[bytes]:
        """The folders that ``index`` was given."""
        return [path for (path,) in self._db.execute("SELECT path FROM roots ORDER BY path")]

    def add_root(self, folder: bytes) -> None:
        self._db.execute("INSERT OR IGNORE INTO roots VALUES (?)", (folder,))

    def remove_root(self, folder: bytes) -> None:
        self._db.execute("DELETE FROM roots WHERE path = ?", (folder,))

    def mounts(self) -> dict[bytes, bool]:
        """The links and mount points on the way to photos, and which of them are links."""
        return {path: bool(link) for path, link in self._db.execute("SELECT * FROM mounts")}

    def add_mount(self, folder: bytes, is_link: bool) -> None:
        self._db.execute("INSERT OR REPLACE INTO mounts VALUES (?, ?)", (folder, is_link))

    def remove_mount(self, folder: bytes) -> None:
        self._db.execute("DELETE FROM mounts WHERE path = ?", (folder,))

    def excludes(self) -> list[str]:
        rows = self._db.execute("SELECT pattern FROM excludes ORDER BY pattern")
        return [os.fsdecode(pattern) for (pattern,) in rows]

    def set_excludes(self, patterns: Iterable[str]) -> None:
        self._db.execute("DELETE FROM excludes")
        self._db.executemany("INSERT INTO excludes VALUES (?)", zip(map(os.fsencode, patterns)))

    def note_move(self, old: bytes, new: bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO moves VALUES (?, ?)", (old, new))

    def take_moves(self) -> list[tuple[bytes, bytes]]:
        return self._db.execute("DELETE FROM moves RETURNING old, new").fetchall()

    def copy_notes_to(self, other: Ledger) -> None:
        for table in _NOTES:
            for row in self._db.execute(f"SELECT * FROM {table}"):
                other._db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
        for number, label in self._db.execute("SELECT id, label FROM folders"):
            other._put_folder_words(number, label)


def as_seconds(moment: datetime) -> int:
    """Since the year 1 on the same clock, whatever its zone."""
    return (moment - datetime.min) // timedelta(seconds=1)


def _local_time(microseconds: int) -> str:
    """A time that the calendar or the system cannot show becomes the first or the last day."""
    with suppress(OSError, OverflowError, ValueError):
        return datetime.fromtimestamp(microseconds // 10**6).isoformat()
    return (datetime.min if microseconds < 10**12 else datetime.max).isoformat(timespec="seconds")

"""Read the ledger of format 1, which has an entry for each file, and no dates or checksums."""

import os
from collections import Counter
from collections.abc import Iterable

import numpy as np

from sketchseek.codes.planes import BLOCK, PLANE_WORDS, block_count
from sketchseek.data.arrays import Array
from sketchseek.photo_index.database import (
    LEDGER_FILES,
    SEPARATOR,
    Database,
    Photo,
    PhotoFile,
    as_folder,
    span,
    split,
)
from sketchseek.photo_index.ledger import Ledger

FILES_1 = (*LEDGER_FILES, "codes", "doubts", "records")


class Ledger1(Database):
    def live(self) -> Array:
        rows = self._db.execute("SELECT flags FROM live ORDER BY block")
        flags = np.frombuffer(b"".join(flags for (flags,) in rows), np.uint64)
        return flags.reshape(block_count(self.state()[0]), PLANE_WORDS)

    def checksums(self) -> None:
        return None

    def photo_at(self, slot: int) -> Photo | None:
        return self._photos("slot = ?", slot).get(slot)

    def photos_in(self, block: int) -> dict[int, Photo]:
        return self._photos("slot >= ? AND slot < ?", block * BLOCK, (block + 1) * BLOCK)

    def files_with(self, digest: bytes) -> list[PhotoFile]:
        return [photo.files[0] for photo in self._photos("digest = ?", digest).values()]

    def _photos(self, condition: str, *values: object) -> dict[int, Photo]:
        rows = self._db.execute(f"SELECT * FROM photos WHERE {condition} ORDER BY slot", values)
        return {
            slot: Photo(digest, [PhotoFile(path, size, modified // 1000)])
            for slot, path, size, modified, digest in rows
        }

    def slots_under(self, folder: bytes) -> Array:
        return self._integers("SELECT slot FROM photos WHERE path >= ? AND path < ?", *span(folder))

    def file_counts(self) -> dict[bytes, int]:
        return Counter(split(path)[0] for (path,) in self._db.execute("SELECT path FROM photos"))

    def roots(self) -> list[bytes]:
        """Those that can be told: a hidden folder is in the index only if it was named."""
        return sorted({root for folder in self.file_counts() for root in _hidden_part(folder)})

    def excludes(self) -> list[str]:
        return []

    def copy_notes_to(self, other: Ledger) -> None:
        """Not the skipped files, which this release may be able to read."""
        for root in self.roots():
            other.add_root(root)
        for (path,) in self._db.execute("SELECT path FROM mounts"):
            other.add_mount(as_folder(path), os.path.islink(path))  # noqa: PTH114


def _hidden_part(folder: bytes) -> Iterable[bytes]:
    start = folder.rfind(SEPARATOR + b".")
    return [folder[: folder.index(SEPARATOR, start + 1) + 1]] if start >= 0 else []

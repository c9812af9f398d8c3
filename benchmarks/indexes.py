"""Indexes to search, each made once for each version of its model.

A large one is generated: each entry is that of a real photo, with an eighth of its code's bits
flipped, in one of 10,000 folders and dated within 20 years. Only the searching is real.
"""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np

import sketchseek
from benchmarks.harness import coco_photos, database_photos, prepared
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.database import Photo, PhotoFile
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.ledger import Ledger
from sketchseek.store.shipped import find_model

ENTRIES = 1_000_000
_PHOTOS = {"scene-open": coco_photos, "scene-outdoor": database_photos}
_YEAR = 31_557_600 * 10**6


def small(model: str) -> Path:
    """Its photos are in the folder ``photos`` beside it."""

    def make(folder: Path) -> None:
        _PHOTOS[model](folder / "photos")
        sketchseek.index(folder / "photos", index=folder / "index", model=model)

    return prepared(f"small-{model}", make, find_model("retrieval", model)) / "index"


def example(model: str) -> Path:
    return min(small(model).with_name("photos").iterdir())


def large(model: str) -> Path:
    def make(folder: Path) -> None:
        _grow(IndexFolder.open(shutil.copytree(small(model), folder / "index")))

    return prepared(f"large-{model}", make, find_model("retrieval", model)) / "index"


def _grow(folder: IndexFolder) -> None:
    rng = np.random.default_rng(0)
    with closing(Ledger(folder.data)) as ledger:
        stored = MappedColumns(folder.columns, ledger.state()[0], ledger.checksums())
        real = stored.block(0, np.arange(ledger.state()[0]))
        while (slots := ledger.state()[0]) < ENTRIES:
            rows = rng.integers(len(real["codes"]), size=min(ENTRIES - slots, 100_000))
            entries = {name: column[rows] for name, column in real.items()}
            noise = rng.integers(256, size=(3, *entries["codes"].shape), dtype="u1")
            entries["codes"] ^= np.bitwise_and.reduce(noise)
            photos = []
            for n in range(slots, slots + len(rows)):
                path = b"/generated/%d/%d/IMG_%d.jpg" % (n // 100_000, n // 100 % 1000, n % 10_000)
                file = PhotoFile(path, 0, 30 * _YEAR + n * 7919 % 20_000 * _YEAR // 1000)
                photos.append(Photo(n.to_bytes(16), [file], keywords=""))
            with ledger.transaction():
                ledger.add(photos, folder.columns.append(slots, ledger.checksums(), entries))

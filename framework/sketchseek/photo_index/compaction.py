"""Copy the live entries into a new generation: to give back space, or to leave format 1.

The old generation is the index until the new one is complete, so a crash loses nothing.
"""

from contextlib import closing

import attrs
import numpy as np

from sketchseek.codes.planes import BLOCK, block_count
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.database import Photo
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.format_1 import Ledger1
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.manifest import Manifest
from sketchseek.runtime.progress import progress


def made_writable(folder: IndexFolder) -> IndexFolder:
    """In the current format, whole, and rid of what a crash left. The caller holds the lock."""
    with closing(folder.ledger()) as ledger:
        folder.columns.status(ledger.state()[0])
    folder = folder.remove_other_generations()
    return _rewrite(folder, "Upgrading the index") if folder.is_format_1 else folder


def compact_if_wasteful(folder: IndexFolder) -> None:
    with closing(folder.ledger()) as ledger:
        slots, live = ledger.state()[0], int(np.bitwise_count(ledger.live()).sum())
    if slots - live > max(live, BLOCK):
        _rewrite(folder, "Compacting the index")


def _rewrite(folder: IndexFolder, label: str) -> IndexFolder:
    was = folder.manifest
    migrated = was.generation if folder.is_format_1 else None
    manifest = Manifest(was.fingerprint, was.generation + 1, was.columns, migrated=migrated)
    fresh = attrs.evolve(folder, manifest=manifest)
    try:
        with closing(folder.ledger()) as old, closing(fresh.start_data()) as new, new.transaction():
            old.copy_notes_to(new)
            _copy(folder, old, fresh, new, label)
    except BaseException:
        folder.remove_other_generations()
        raise
    fresh.publish()
    return fresh.remove_other_generations()


def _copy(
    folder: IndexFolder, old: Ledger | Ledger1, fresh: IndexFolder, new: Ledger, label: str
) -> None:
    stored = MappedColumns(folder.columns, old.state()[0], old.checksums())
    checksums = new.checksums()
    with progress(label, block_count(stored.slots)) as advance:
        for block in range(block_count(stored.slots)):
            firsts, copies = dict[bytes, tuple[int, Photo]](), list[Photo]()
            for slot, photo in old.photos_in(block).items():
                if photo.digest in firsts or new.slot_of(photo.digest) is not None:
                    copies.append(photo)  # format 1 has an entry for each
                else:
                    firsts[photo.digest] = slot, photo
            if firsts:
                slots, photos = zip(*firsts.values(), strict=True)
                entries = stored.block(block, np.array(slots))
                checksums = fresh.columns.append(new.state()[0], checksums, entries)
                new.add(photos, checksums)
            for photo in copies:
                first = new.slot_of(photo.digest)
                assert first is not None
                new.put_file(photo.files[0], first)
            advance()

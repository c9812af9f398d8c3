"""Take photos out of an index."""

import os
from contextlib import closing
from pathlib import Path

from sketchseek.errors import InputError
from sketchseek.photo_index.compaction import compact_if_wasteful, made_writable
from sketchseek.photo_index.filters import spellings
from sketchseek.photo_index.folder import IndexFolder, storage_errors, writer_lock
from sketchseek.photo_index.ledger import Ledger


def forget(folder: str | os.PathLike[str], *, index: str | os.PathLike[str]) -> int:
    """Take a folder's files out of an index, and give their number. The files are not touched.

    The folder need not exist any more. A photo with a copy elsewhere stays, under that path.
    """
    path, folders = Path(index).expanduser(), spellings(Path(folder).expanduser())
    with storage_errors(path):
        with closing(IndexFolder.open(path).ledger()) as reader:
            known = [*reader.file_counts(), *(file for file, _ in reader.skipped())]
        # As it was typed if that is known, or forgetting a linked album would forget its target.
        wanted = next((f for f in reversed(folders) if any(k.startswith(f) for k in known)), None)
        if wanted is None:
            raise InputError(
                f"{folder}: the index has no photo there; `sketchseek info` lists its folders"
            )
        with writer_lock(path):
            writable = made_writable(IndexFolder.open(path))
            with closing(Ledger(writable.data)) as ledger:
                with ledger.transaction():
                    count = ledger.forget(wanted)
                with ledger.transaction():
                    ledger.prune()
            compact_if_wasteful(writable)
    return count

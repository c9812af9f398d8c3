"""Bring an index up to date with a folder of photos."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from io import BufferedReader
from itertools import batched
from pathlib import Path
from typing import cast

import attrs
import numpy as np

from sketchseek.codes.collection import joined
from sketchseek.errors import InputError, PhotoIndexError
from sketchseek.photo_index.building import forget_progress, publishing
from sketchseek.photo_index.changes import Changes, find_changes
from sketchseek.photo_index.compaction import compact_if_wasteful, made_writable
from sketchseek.photo_index.database import Photo, PhotoFile
from sketchseek.photo_index.encoding import (
    Encoded,
    Encoder,
    Failure,
    date_and_keywords,
    reader_versions,
)
from sketchseek.photo_index.folder import IndexFolder, fingerprint, storage_errors, writer_lock
from sketchseek.photo_index.inspection import describe_model
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.moves import Vanished, settle_moves
from sketchseek.photo_index.scanning import Scan
from sketchseek.readers.source import MAX_FILE_BYTES, File
from sketchseek.runtime.progress import progress
from sketchseek.runtime.threads import parallel_map
lazy from sketchseek.stages.cluster import Cluster
lazy from sketchseek.store.shipped import find_model

# A commit for every so many photos a thread: seconds of work are at stake.
_PHOTOS_A_THREAD = 64
# A file whose photo is known costs far less, and each commit goes over all that photo's files.
_COPIES_A_PHOTO = 64
_HEADERS_A_COMMIT = 2048


@attrs.define
class IndexSummary:
    """What one run did. All but ``total`` count files.

    Attributes
    ----------
    copies : int
        New files that hold a photo which the index has: links, exact copies, and RAW beside JPEG.
    decoded : int
        Files whose pixels were read.
    skipped : list of (path, reason)
    left_out : dict
        How many files of other types there are, by suffix.
    out_of_reach : list of str
        Folders that are unreadable or seem to be unplugged. Their photos stay in the index.
    total : int
        The photos now in the index, from all its folders.
    model : str
        The model's name and what it knows, if it encoded any photo.
    """

    added: int = 0
    changed: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    decoded: int = 0
    skipped: list[tuple[str, str]] = attrs.Factory(list)
    out_of_reach: list[str] = attrs.Factory(list)
    total: int = 0
    model: str = attrs.field(default="", eq=False)
    copies: int = 0
    left_out: dict[str, int] = attrs.Factory(dict)


def update_index(
    source: Path,
    path: Path,
    model: Path | None,
    cluster: Cluster | None = None,
    excludes: Sequence[str] = (),
    reset_excludes: bool = False,
) -> IndexSummary:
    if not source.is_dir():
        raise InputError(f"{source}: no such folder. The index is unchanged.")
    source = source.resolve()
    if not Scan(source, (), path).finds_photos():
        raise InputError(f"{source}: holds no photos. The index is unchanged.")
    with storage_errors(path):
        if not IndexFolder.restore(path):
            IndexFolder.create(path, model or find_model("retrieval", None))
        IndexFolder.open(path)  # refuses a newer format before anything is touched
        with writer_lock(path):
            folder = IndexFolder.open(path)
            if model is not None and fingerprint(model) != folder.manifest.fingerprint:
                raise PhotoIndexError(
                    f"{path}: was made with another model than {model}, and codes of two models "
                    "cannot be compared. Leave out --model to go on with the index's own, or index "
                    "into a new folder."
                )
            forget_progress(path)  # that of a run which was killed
            folder = made_writable(folder)
            with closing(Ledger(folder.data)) as ledger:
                scan = Scan(source, _remember(ledger, excludes, reset_excludes), path)
                summary = _Update(scan, folder, ledger, Encoder(folder, source, cluster)).run()
            compact_if_wasteful(folder)
    return summary


def _remember(ledger: Ledger, excludes: Sequence[str], reset: bool) -> list[str]:
    known = ledger.excludes()
    patterns = sorted({*filter(None, excludes), *([] if reset else known)})
    if patterns != sorted(known):
        with ledger.transaction():
            ledger.set_excludes(patterns)
    return patterns


class _Update:
    def __init__(self, scan: Scan, folder: IndexFolder, ledger: Ledger, encoder: Encoder) -> None:
        self.scan, self.folder, self.ledger, self.encoder = scan, folder, ledger, encoder
        self.skipped = ledger.skipped_under(scan.root)
        with progress("Finding photos") as advance:
            self.changes: Changes = find_changes(scan, ledger, advance)
        self.summary = IndexSummary(unchanged=self.changes.unchanged)
        self.vanished = Vanished(ledger, scan.root, self.changes.gone)

    def run(self) -> IndexSummary:
        changes, summary = self.changes, self.summary
        summary.skipped += [(os.fsdecode(path), reason) for path, reason in changes.failures]
        self._index(changes.candidates)
        with self.ledger.transaction():
            lone = [raw for raw, twin, is_new in changes.pairs if not self._pair(raw, twin, is_new)]
        self._index(lone)
        with self.ledger.transaction():
            self._remove_what_is_gone()
        with self.ledger.transaction():
            self.ledger.prune()
        self._read_missing_dates()
        summary.out_of_reach = [str(Path(os.fsdecode(path))) for path in changes.out_of_reach]
        summary.left_out = {os.fsdecode(kind): n for kind, n in self.scan.left_out.most_common()}
        summary.total = int(np.bitwise_count(self.ledger.live()).sum())
        return summary

    def _index(self, files: Iterable[PhotoFile]) -> None:
        # Originals go before their links, so that it is a link that counts as the copy.
        untried = sorted(filter(self._is_untried, files), key=lambda file: file.role)
        if not untried:
            return
        known: list[tuple[PhotoFile, int]] = []
        with (
            progress("Indexing photos", len(untried)) as bar,
            publishing(self.folder.path, len(untried), bar) as advance,
        ):
            for batch in batched(untried, _PHOTOS_A_THREAD * self.encoder.width, strict=False):
                fresh: dict[bytes, list[PhotoFile]] = {}
                digests = parallel_map(_digest, batch)
                with self.ledger.transaction():
                    for file, digest in zip(batch, digests, strict=True):
                        if isinstance(digest, Failure):
                            self._skip(file, digest)
                        elif (slot := self.ledger.slot_of(digest)) is not None:
                            known.append((file, slot))
                        else:
                            fresh.setdefault(digest, []).append(file)
                    if len(known) >= _PHOTOS_A_THREAD * _COPIES_A_PHOTO or batch[-1] is untried[-1]:
                        for file, slot in known:
                            self._attach(file, slot)
                        known.clear()
                advance(len(batch) - len(fresh))
                if fresh:
                    self._add(fresh, advance)

    @cached_property
    def _readers(self) -> str:
        return reader_versions()

    def _is_untried(self, file: PhotoFile) -> bool:
        size, modified, reason, readers = self.skipped.get(file.path, (None, None, "", ""))
        if (size, modified) != (file.size, file.modified) or readers != self._readers:
            return True
        self.summary.skipped.append((os.fsdecode(file.path), reason))
        return False

    def _attach(self, file: PhotoFile, slot: int) -> None:
        """A file whose photo the index has: merely touched, moved here, or a copy."""
        before = self.ledger.slot_at(file.path)
        if before == slot:
            self.summary.unchanged += 1
        elif (old := self.vanished.claim(slot, file.path)) is None:
            self.summary.copies += before is None
            self.summary.changed += before is not None
        elif old in self.changes.gone:
            self.changes.gone.remove(old)
            self.ledger.remove_file(old)
            self.summary.moved += 1
        else:
            self.ledger.note_move(old, file.path)
        self.ledger.put_file(file, slot)

    def _pair(self, raw: PhotoFile, twin: bytes, is_new: bool) -> bool:
        """Make a RAW file a copy of its JPEG. Says whether that leaves nothing to do."""
        slot, own = self.ledger.slot_at(twin), self.ledger.slot_at(raw.path)
        if not is_new and slot in (None, own):
            self.summary.unchanged += 1
            return True
        if slot is not None:
            self._attach(raw, slot)
        return slot is not None

    def _add(self, fresh: dict[bytes, list[PhotoFile]], advance: Callable[[], None]) -> None:
        """The entries reach the disk before the ledger says that they are there."""
        outcomes = self.encoder.encode([_file(files[0]) for files in fresh.values()], advance)
        photos, entries, failed = [], [], []
        for (digest, files), outcome in zip(fresh.items(), outcomes, strict=True):
            if isinstance(outcome, Encoded) and not _is_as_listed(files[0]):
                outcome = Failure("changed while it was being read")
            if isinstance(outcome, Failure):
                failed += [(file, outcome) for file in files]
                continue
            photos.append(Photo(digest, files, outcome.taken, outcome.keywords))
            entries.append(outcome.entry)
            changed = sum(self.ledger.slot_at(file.path) is not None for file in files)
            self.summary.changed += changed
            self.summary.added += not changed
            self.summary.copies += len(files) - max(changed, 1)
        if entries:
            slots, checksums = self.ledger.state()[0], self.ledger.checksums()
            checksums = self.folder.columns.append(slots, checksums, joined(entries))
        with self.ledger.transaction():
            if entries:
                self.ledger.add(photos, checksums)
            for file, failure in failed:
                self._skip(file, failure)
        self.summary.decoded += len(fresh)
        self.summary.model = self.summary.model or describe_model(self.encoder.model)

    def _skip(self, file: PhotoFile, failure: Failure) -> None:
        """What may work next time is noted with no readers, and keeps any entry that it has."""
        self.summary.skipped.append((os.fsdecode(file.path), failure.reason))
        self.ledger.skip(file, failure.reason, self._readers if failure.is_final else "")
        if failure.is_final:
            self.ledger.remove_file(file.path)

    def _remove_what_is_gone(self) -> None:
        ledger, changes, summary = self.ledger, self.changes, self.summary
        for file in changes.relinked:
            if (slot := ledger.slot_at(file.path)) is not None:
                ledger.put_file(file, slot)
        summary.removed += sum(map(ledger.remove_file, changes.gone))
        for folder, moved, removed, kept in settle_moves(ledger, self.scan.root):
            summary.moved += moved
            summary.removed += removed
            summary.copies += kept
            if kept and folder not in changes.out_of_reach:
                changes.out_of_reach.append(folder)
        for path, reason in changes.failures:
            if self.skipped.get(path) != (0, 0, reason, ""):
                ledger.skip(PhotoFile(path, 0, 0), reason, "")
        ledger.unskip(self.skipped.keys() - {os.fsencode(path) for path, _ in summary.skipped})

    def _read_missing_dates(self) -> None:
        """Those of photos that came from format 1, wherever a file of theirs is in reach."""

        def read(files: Sequence[PhotoFile]) -> tuple[str | None, str] | None:
            found = (date_and_keywords(file.path) for file in files if _is_as_listed(file))
            return next(filter(None, found), None)

        if not (unread := self.ledger.unread().tolist()):
            return
        with progress("Reading dates and keywords", len(unread)) as advance:
            for slots in batched(unread, _HEADERS_A_COMMIT, strict=False):
                headers = parallel_map(read, map(self.ledger.files_of, slots))
                with self.ledger.transaction():
                    for slot, header in zip(slots, headers, strict=True):
                        if header:
                            self.ledger.describe(slot, *header)
                advance(len(slots))


def _file(file: PhotoFile) -> File:
    return File.at(os.fsdecode(file.path))


def _is_as_listed(file: PhotoFile) -> bool:
    try:
        status = os.stat(file.path)  # noqa: PTH116
    except OSError:
        return False
    return (status.st_size, status.st_mtime_ns // 1000) == (file.size, file.modified)


def _digest(file: PhotoFile) -> bytes | Failure:
    if file.size > MAX_FILE_BYTES:
        return Failure(f"has {file.size:,} bytes; the limit is {MAX_FILE_BYTES:,}", is_final=True)
    try:
        with _file(file).open() as stream:
            return hashlib.file_digest(cast(BufferedReader, stream), "sha256").digest()[:16]
    except InputError as error:
        return Failure.of(_file(file), error)

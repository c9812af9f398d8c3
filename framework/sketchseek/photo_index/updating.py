"""Bring an index up to date with a folder of photos."""

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import attrs
import numpy as np

from sketchseek.codes.collection import Records, joined
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError, PhotoIndexError
from sketchseek.photo_index.compaction import compact_if_wasteful
from sketchseek.photo_index.encoding import NotAPhoto, PhotoEncoder
from sketchseek.photo_index.folder import IndexFolder, fingerprint, storage_errors, writer_lock
from sketchseek.photo_index.ledger import Ledger, Photo
from sketchseek.readers.images import IMAGE_SUFFIXES
from sketchseek.readers.source import File, is_hidden, walk
from sketchseek.retrieval.retriever import Retriever
from sketchseek.runtime.progress import progress
from sketchseek.runtime.threads import parallel_map
from sketchseek.stages.cluster import Cluster
from sketchseek.store.shipped import find_model

# A commit for every so many photos a thread: about a second of work is at stake.
_PHOTOS_A_THREAD = 64


@attrs.define
class IndexSummary:
    """What one run did.

    Attributes
    ----------
    decoded : int
        Files whose pixels were read.
    skipped : list of (path, reason)
    out_of_reach : list of str
        Folders that are unreadable or seem to be unplugged. Their photos stay in the index.
    total : int
        The photos now in the index, from all its folders.
    model : str
        The model's name and what it knows, if any photo was shown to it.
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


@attrs.define
class _Candidate:
    """A file that is new, or whose size or time has changed."""

    file: File
    size: int
    modified: int
    old: tuple[int, Photo] | None
    digest: bytes = b""

    @property
    def photo(self) -> Photo:
        return Photo(os.fsencode(self.file.path), self.size, self.modified, self.digest)


def update_index(
    source: Path, path: Path, wanted: str | os.PathLike[str] | None, cluster: Cluster | None = None
) -> IndexSummary:
    if not source.is_dir():
        raise InputError(f"{source}: no such folder. The index is unchanged.")
    model = None if wanted is None else find_model(Retriever.task, wanted)
    source = source.resolve()
    if next(_photo_files(source, []), None) is None:
        raise InputError(f"{source}: holds no photos. The index is unchanged.")
    with storage_errors(path):
        if not IndexFolder.exists(path):
            IndexFolder.create(path, model or find_model(Retriever.task, None))
        IndexFolder.open(path)  # refuses a newer format before anything is touched
        with writer_lock(path):
            folder = IndexFolder.open(path)
            if model is not None and fingerprint(model) != folder.fingerprint:
                raise PhotoIndexError(
                    f"{path}: was made with another model than {model}, and codes of two models "
                    "cannot be compared. Leave out --model to go on with the index's own, or index "
                    "into a new folder."
                )
            folder.remove_other_generations()
            with closing(Ledger(folder.data)) as ledger:
                summary = _Update(source, folder, ledger, cluster).run()
            compact_if_wasteful(folder)
    return summary


def _photo_files(source: Path, unreadable: list[str]) -> Iterator[File]:
    files = walk(source, lambda error: unreadable.append(error.filename))
    return (file for file in files if file.suffix in IMAGE_SUFFIXES)


def _prefix(folder: str | bytes | Path) -> bytes:
    return os.fsencode(folder).rstrip(os.fsencode(os.sep)) + os.fsencode(os.sep)


class _Update:
    def __init__(
        self, source: Path, folder: IndexFolder, ledger: Ledger, cluster: Cluster | None
    ) -> None:
        self.source, self.folder, self.ledger = source, folder, ledger
        self.encoder = PhotoEncoder(folder, source, cluster)
        self.summary = IndexSummary()
        # What the index has from this folder and the walk has not met yet.
        self.unmet = np.zeros(ledger.state()[0], np.bool_)
        self.unmet[ledger.slots_under(_prefix(source))] = True
        self.mounts_met: set[bytes] = set()
        self._folders_met = set(source.parents)
        self._copies: dict[bytes, list[int]] = {}

    def run(self) -> IndexSummary:
        with progress("Finding photos"):
            count = sum(1 for _ in _photo_files(self.source, []))
        files = _photo_files(self.source, self.summary.out_of_reach)
        with progress("Indexing photos", count) as advance:
            while batch := list(islice(files, _PHOTOS_A_THREAD * self.encoder.width)):
                self._index(batch)
                advance(len(batch))
        self._remove_unmet()
        self.summary.total = int(np.bitwise_count(self.ledger.live()).sum())
        return self.summary

    def _index(self, files: Sequence[File]) -> None:
        with self.ledger.transaction():
            self._note_mounts(files)
            candidates = [found for file in files if (found := self._examine(file))]
        if not candidates:
            return
        hashed = [
            c for c, ok in zip(candidates, parallel_map(self._hash, candidates), strict=True) if ok
        ]
        with self.ledger.transaction():
            fresh = [candidate for candidate in hashed if not self._is_known(candidate)]
        if fresh:
            self._commit(fresh, self.encoder.encode([candidate.file for candidate in fresh]))

    def _examine(self, file: File) -> _Candidate | None:
        """Size and time first: a file that has kept both is not even opened."""
        old = self.ledger.photo_at(os.fsencode(file.path))
        if old:
            self._meet(old[0])
        try:
            status = Path(file.path).stat()
        except OSError as error:
            self.summary.skipped.append((file.path, f"cannot be read: {error.strerror}"))
            return None
        candidate = _Candidate(file, status.st_size, status.st_mtime_ns, old)
        if old and old[1][:3] == candidate.photo[:3]:
            self.summary.unchanged += 1
        elif not stat.S_ISREG(status.st_mode):  # reading a pipe might never end
            self.summary.skipped.append((file.path, "is not a regular file"))
        elif reason := self.ledger.reason_skipped(*candidate.photo[:3]):
            self.summary.skipped.append((file.path, reason))
        else:
            return candidate
        return None

    def _hash(self, candidate: _Candidate) -> bool:
        try:
            candidate.digest = hashlib.sha256(candidate.file.read_bytes()).digest()[:16]
        except InputError as error:  # not remembered, since it may work next time
            self.summary.skipped.append((candidate.file.path, _reason(candidate.file, error)))
        return bool(candidate.digest)

    def _is_known(self, candidate: _Candidate) -> bool:
        """Whether the content is in the index already: merely touched, or moved here."""
        if candidate.old and candidate.old[1].digest == candidate.digest:
            self.ledger.update(candidate.old[0], candidate.photo)
            self.summary.unchanged += 1
            return True
        vanished = self._vanished(candidate.digest)
        if not vanished:
            return False
        slot = vanished.pop()
        self.ledger.remove([candidate.old[0]] if candidate.old else [])
        self.ledger.update(slot, candidate.photo)
        self._meet(slot)
        self.summary.moved += 1
        return True

    def _vanished(self, digest: bytes) -> list[int]:
        """The slots of earlier runs that have this content and whose files are gone."""
        if digest in self._copies:
            return self._copies[digest]
        photos = self.ledger.photos_with(digest, before=len(self.unmet))
        slots = [slot for slot, photo in reversed(photos) if not os.path.lexists(photo.path)]
        if len(photos) > 1:  # or thousands of blank frames would each check all the others
            self._copies[digest] = slots
        return slots

    def _commit(
        self, candidates: Sequence[_Candidate], outcomes: Sequence[Records | InputError]
    ) -> None:
        """The entries reach the disk before the ledger says that they are there."""
        seen = [outcome for outcome in outcomes if not isinstance(outcome, InputError)]
        if seen:
            self.folder.files.append(self.ledger.state()[0], joined(seen))
        added = []
        with self.ledger.transaction():
            self.ledger.remove([candidate.old[0] for candidate in candidates if candidate.old])
            for candidate, outcome in zip(candidates, outcomes, strict=True):
                if not isinstance(outcome, InputError):
                    added.append(candidate.photo)
                    self.summary.changed += candidate.old is not None
                    self.summary.added += candidate.old is None
                else:
                    reason = _reason(candidate.file, outcome)
                    self.summary.skipped.append((candidate.file.path, reason))
                    if isinstance(outcome, NotAPhoto):
                        self.ledger.skip(*candidate.photo[:3], reason)
            self.ledger.add(added)
        self.summary.decoded += len(candidates)
        self.summary.model = self.encoder.description

    def _meet(self, slot: int) -> None:
        self.unmet[slot : slot + 1] = False  # a slice, as slots added in this run lie past the end

    def _note_mounts(self, files: Sequence[File]) -> None:
        """Remember the links and mount points on the way to photos, which may be empty one day."""
        for parent in {Path(file.path).parent for file in files}:
            for folder in (parent, *parent.parents):
                if folder in self._folders_met:
                    break
                self._folders_met.add(folder)
                if folder.is_symlink() or os.path.ismount(folder):
                    self.mounts_met.add(os.fsencode(folder))
                    self.ledger.add_mounts([os.fsencode(folder)])

    def _remove_unmet(self) -> None:
        """Only for photos that are surely gone: their folder can be read and is plugged in."""
        if next(_photo_files(self.source, []), None) is None:
            self.summary.out_of_reach.append(str(self.source))
        for mount in self.ledger.mounts() - self.mounts_met:
            is_inside = mount.startswith(_prefix(self.source))
            if is_inside and os.path.lexists(mount) and self.unmet[self._older_slots(mount)].any():
                self.summary.out_of_reach.append(os.fsdecode(mount))
        for folder in self.summary.out_of_reach:
            self.unmet[self._older_slots(folder)] = False
        with self.ledger.transaction():
            slots = np.flatnonzero(self.unmet).tolist()
            # The walk leaves out hidden folders, which a user may have indexed by name.
            paths = zip(slots, self.ledger.paths(slots), strict=True)
            gone = [slot for slot, path in paths if path and not _is_hidden_file(path, self.source)]
            self.ledger.remove(gone)
            kept = {os.fsencode(path) for path, _ in self.summary.skipped}
            self.ledger.forget_skipped(_prefix(self.source), kept)
        self.summary.removed = len(gone)

    def _older_slots(self, folder: str | bytes) -> Array:
        slots = self.ledger.slots_under(_prefix(folder))
        return np.asarray(slots[slots < len(self.unmet)])


def _is_hidden_file(path: bytes, source: Path) -> bool:
    file = Path(os.fsdecode(path))
    return any(map(is_hidden, file.relative_to(source).parts)) and file.is_file()


def _reason(file: File, error: InputError) -> str:
    return str(error).removeprefix(f"{file.path}: ")

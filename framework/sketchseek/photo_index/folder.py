"""The folder that holds an index.

A user may keep other things in it. So files are deleted one by one, by the names that the format
gives them, and only from folders that are named after the model's fingerprint.
"""

import hashlib
import re
import shutil
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

import attrs

from sketchseek.errors import PhotoIndexError, PluginError
from sketchseek.photo_index.columns import ColumnFiles
from sketchseek.photo_index.database import LEDGER_FILES
from sketchseek.photo_index.format_1 import FILES_1, Ledger1
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.manifest import Manifest, read_manifest
from sketchseek.runtime.atomic import atomic_write, sync_folder
lazy from sketchseek.retrieval.retriever import Retriever

_MANIFEST, _MODEL, _LOCK = "index.json", "model", "writer.lock"
_PARTIAL = re.compile(r"\.[0-9a-f]{32}\.partial")  # what a killed `atomic_write` leaves


@attrs.frozen
class IndexFolder:
    """One generation of an index."""

    path: Path
    manifest: Manifest

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / _MANIFEST).exists()

    @classmethod
    def open(cls, path: Path) -> Self:
        if cls.exists(path):
            return cls(path, read_manifest(path / _MANIFEST))
        if _spare_manifest(path):
            raise PhotoIndexError(
                f"{path}: has lost its {_MANIFEST}; `sketchseek index` restores it"
            )
        raise PhotoIndexError(f"{path}: there is no index here; `sketchseek index` makes one")

    @classmethod
    def restore(cls, path: Path) -> bool:
        """Put a lost ``index.json`` back from its copy, and say whether there is an index."""
        if not cls.exists(path) and _spare_manifest(path):
            with writer_lock(path):
                if not cls.exists(path) and (spare := _spare_manifest(path)):
                    cls(path, read_manifest(spare)).publish()
        return cls.exists(path)

    @classmethod
    def create(cls, path: Path, model: Path) -> None:
        """Make an empty index, in a folder that is new or empty."""
        columns = Retriever.load(model).columns
        try:
            first = cls(path, Manifest(fingerprint(model), 1, columns))
        except ValueError as error:
            raise PluginError(f"{model}: {error}") from error
        if path.exists():
            first._refuse_other_files()
            with writer_lock(path):
                if not cls.exists(path):
                    first._fill(model)
            return
        # Built aside, so that a new index appears whole or not at all.
        aside = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
        aside.mkdir(parents=True)
        try:
            attrs.evolve(first, path=aside)._fill(model)
            aside.rename(path)
        except OSError:
            if not cls.exists(path):  # unless another writer got there first
                raise
        finally:
            shutil.rmtree(aside, ignore_errors=True)

    def _refuse_other_files(self) -> None:
        """All but what an attempt with the same model left, before it had any entries."""
        names = {file.name for file in self.path.iterdir()} if self.path.is_dir() else {""}
        if _MODEL in names and any(self.path.glob("data-*/photos.sqlite")):
            with suppress(OSError):
                if [*self.path.glob("data-*")] != [self.data] or not self.columns.is_empty():
                    raise PhotoIndexError(
                        f"{self.path}: holds an index that has lost its {_MANIFEST}. Put that "
                        "file back, or index into a new folder. Nothing was changed."
                    )
        if _LOCK in names:
            names -= {_LOCK, self.data.name, *filter(_PARTIAL.fullmatch, names)}
            if _MODEL in names and fingerprint(self.path / _MODEL) == self.manifest.fingerprint:
                names.remove(_MODEL)
        if names:
            raise PhotoIndexError(f"{self.path}: holds other files; an index needs its own folder")

    def _fill(self, model: Path) -> None:
        with model.open("rb") as source, atomic_write(self.path / _MODEL) as copy:
            shutil.copyfileobj(source, copy)
        self.start_data().close()
        self.publish()

    @property
    def is_format_1(self) -> bool:
        return self.manifest.version == 1

    @property
    def data(self) -> Path:
        prefix = "data-" if self.is_format_1 else self._prefix
        return self.path / f"{prefix}{self.manifest.generation}"

    @property
    def _prefix(self) -> str:
        return f"data-{self.manifest.fingerprint[:16]}-"

    @property
    def columns(self) -> ColumnFiles:
        return ColumnFiles(self.data, self.manifest.columns, self.is_format_1)

    def ledger(self) -> Ledger | Ledger1:
        return Ledger1(self.data) if self.is_format_1 else Ledger(self.data)

    def load_model(self) -> Retriever:
        self.check_model()
        return Retriever.load(self.path / _MODEL)

    def check_model(self) -> None:
        if fingerprint(self.path / _MODEL) != self.manifest.fingerprint:
            raise PhotoIndexError(
                f"{self.path / _MODEL}: is damaged or was replaced. Copy back the model that made "
                "this index, or index the photos into a new folder."
            )

    def own_files(self) -> list[Path]:
        names = FILES_1 if self.is_format_1 else self._data_files()
        files = [self.path / _MANIFEST, self.path / _MODEL, *(self.data / name for name in names)]
        return [file for file in files if file.exists()]

    def _data_files(self) -> list[str]:
        """The manifest's copy comes first, so a generation that is half deleted has none."""
        return [_MANIFEST, *LEDGER_FILES, *attrs.evolve(self.columns, is_format_1=False).names()]

    def start_data(self) -> Ledger:
        _remove(self.data, self._data_files())
        self.data.mkdir(exist_ok=True)
        self.columns.create()
        return Ledger.create(self.data)

    def publish(self) -> None:
        """Make this generation the one that is read, in one step."""
        spare = attrs.evolve(self.manifest, migrated=None)
        for folder, manifest in ((self.data, spare), (self.path, self.manifest)):
            sync_folder(folder)
            with atomic_write(folder / _MANIFEST) as file:
                file.write(manifest.to_json())

    def remove_other_generations(self) -> Self:
        """Call it only once this one is known to open."""
        for other in self.path.glob(f"{self._prefix}*"):
            if other != self.data and other.name.removeprefix(self._prefix).isdecimal():
                _remove(other, self._data_files())
        if self.manifest.migrated is None:
            return self
        _remove(self.path / f"data-{self.manifest.migrated}", FILES_1)
        tidy = attrs.evolve(self, manifest=attrs.evolve(self.manifest, migrated=None))
        tidy.publish()
        return tidy


def _remove(data: Path, names: Iterable[str]) -> None:
    # On Windows, a file that a search has open stays until the next run.
    with suppress(OSError):
        for name in [*names, *(f.name for f in data.iterdir() if _PARTIAL.fullmatch(f.name))]:
            (data / name).unlink(missing_ok=True)
        data.rmdir()  # unless a user's file is in it


def _spare_manifest(path: Path) -> Path | None:
    """The copy in the newest generation, which gets it once it is complete."""
    copies = path.glob(f"data-{'[0-9a-f]' * 16}-*/{_MANIFEST}") if (path / _MODEL).exists() else ()
    ours = [copy for copy in copies if IndexFolder(path, read_manifest(copy)).data == copy.parent]
    return max(ours, key=lambda copy: read_manifest(copy).generation, default=None)


def fingerprint(model: Path) -> str:
    with model.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def writer_lock(path: Path) -> Iterator[None]:
    """SQLite's file lock, which works on every system and ends with its process."""
    with closing(sqlite3.connect(path / _LOCK, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise PhotoIndexError(
                f"{path}: another `sketchseek index` is writing to it. Searching works meanwhile; "
                "run this again when that has finished."
            ) from error
        yield


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Say what a failure of the disk or of SQLite means for the index."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise PhotoIndexError(
            f"{path}: {error}. What was indexed so far is kept; once that is put right, "
            "run the command again."
        ) from error
    except sqlite3.DatabaseError as error:
        raise PhotoIndexError(
            f"{path}: is damaged: {error}. Index the photos into a new folder."
        ) from error

"""The folder that holds an index. docs/search.md describes the format."""

import hashlib
import json
import shutil
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

import attrs

from sketchseek.codes.columns import Column
from sketchseek.errors import PhotoIndexError
from sketchseek.photo_index.columns import ColumnFiles
from sketchseek.photo_index.ledger import Ledger
from sketchseek.retrieval.retriever import Retriever
from sketchseek.runtime.atomic import atomic_write, sync_folder

FORMAT = "sketchseek-index"
FORMAT_VERSION = 2
_MANIFEST, _MODEL, _LOCK = "index.json", "model", "writer.lock"


@attrs.frozen
class IndexFolder:
    """What ``index.json`` says. Compaction makes a new generation of the data."""

    path: Path
    fingerprint: str
    generation: int
    columns: Mapping[str, Column] = attrs.field(hash=False)

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / _MANIFEST).exists()

    @classmethod
    def open(cls, path: Path) -> Self:
        if not cls.exists(path):
            raise PhotoIndexError(f"{path}: there is no index here; `sketchseek index` makes one")
        try:
            manifest = json.loads((path / _MANIFEST).read_bytes())
            if manifest.pop("format") != FORMAT:
                raise ValueError("it is of another format")
            if (version := manifest.pop("format_version")) > FORMAT_VERSION:
                raise PhotoIndexError(
                    f"{path}: has format version {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade sketchseek, or index the photos into a new folder."
                )
            if version == 1:
                order = {"hamming": "bits", "lookup": "bytes"}[manifest["distance"]]
                manifest["columns"] = {"codes": [manifest["bits"] // 8, order]}
                if manifest["record_bytes"]:
                    manifest["columns"]["surprisals"] = [manifest["objects"], "bytes"]
                    manifest["columns"]["records"] = [manifest["record_bytes"], "rows"]
            columns = {name: Column(*own) for name, own in manifest["columns"].items()}
            return cls(path, manifest["fingerprint"], manifest["generation"], columns)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise PhotoIndexError(
                f"{path / _MANIFEST}: is damaged or is not ours: {error}"
            ) from error

    @classmethod
    def create(cls, path: Path, model: Path) -> None:
        """Make an empty index, in a folder that is new or empty."""
        first = cls(path, fingerprint(model), 1, Retriever.load(model).columns)
        if path.exists():
            # The lock is made first, so with it there, what else is there is an earlier attempt.
            if not path.is_dir() or (any(path.iterdir()) and not (path / _LOCK).exists()):
                raise PhotoIndexError(f"{path}: holds other files; an index needs its own folder")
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

    def _fill(self, model: Path) -> None:
        with model.open("rb") as source, atomic_write(self.path / _MODEL) as copy:
            shutil.copyfileobj(source, copy)
        self.start_data().close()
        self.publish()

    @property
    def data(self) -> Path:
        return self.path / f"data-{self.generation}"

    @property
    def files(self) -> ColumnFiles:
        return ColumnFiles(self.data, self.columns)

    def load_model(self) -> Retriever:
        if fingerprint(self.path / _MODEL) != self.fingerprint:
            raise PhotoIndexError(
                f"{self.path / _MODEL}: is damaged or was replaced. Copy back the model that made "
                "this index, or index the photos into a new folder."
            )
        return Retriever.load(self.path / _MODEL)

    def start_data(self) -> Ledger:
        shutil.rmtree(self.data, ignore_errors=True)
        self.data.mkdir()
        self.files.create()
        return Ledger(self.data, create=True)

    def publish(self) -> None:
        """Make this generation the one that is read, in one step."""
        columns = {name: [own.width, own.order] for name, own in self.columns.items()}
        fields = {
            "fingerprint": self.fingerprint,
            "generation": self.generation,
            "columns": columns,
        }
        sync_folder(self.data)
        with atomic_write(self.path / _MANIFEST) as file:
            manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, **fields}
            file.write(json.dumps(manifest, indent=1).encode())

    def remove_other_generations(self) -> None:
        for other in self.path.glob("data-*"):
            if other != self.data and other.name.removeprefix("data-").isdecimal():
                shutil.rmtree(other, ignore_errors=True)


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

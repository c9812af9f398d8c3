"""Read photos and run an index's model on them, here or on a cluster."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
lazy from importlib import metadata

import attrs

from sketchseek.codes.collection import Records
from sketchseek.errors import InputError
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.readers.photos import decode_photo
from sketchseek.readers.source import File
from sketchseek.runtime.threads import batches, parallel_map, thread_count
lazy from sketchseek.readers.metadata import read_metadata
lazy from sketchseek.retrieval.retriever import Retriever
lazy from sketchseek.stages.cluster import Cluster

_PHOTOS_A_TASK = 16
_READERS = {
    "sketchseek": "sketchseek",
    "Pillow": "PIL",
    "pillow_heif": "pillow_heif",
    "rawpy": "rawpy",
}


class Encoded(NamedTuple):
    entry: Records
    taken: str | None
    keywords: str


class Failure(NamedTuple):
    """``is_final`` if the bytes were read, so that the same readers would fail again."""

    reason: str
    is_final: bool = False

    @classmethod
    def of(cls, file: File, error: InputError | MemoryError) -> Failure:
        if isinstance(error, MemoryError):
            return cls("needs more memory than is free")
        return cls(str(error).removeprefix(f"{file.path}: "))


class Encoder:
    def __init__(self, folder: IndexFolder, source: Path, cluster: Cluster | None) -> None:
        self._folder, self._cluster = attrs.evolve(folder, path=folder.path.absolute()), cluster
        if cluster:
            cluster.require_shared(source, self._folder.data)

    @property
    def width(self) -> int:
        """How many photos can be encoded at once."""
        return self._cluster.size if self._cluster else thread_count()

    @cached_property
    def model(self) -> Retriever:
        return self._folder.load_model()

    def encode(self, files: Sequence[File], advance: Callable[[], None]) -> list[Encoded | Failure]:
        def counted(outcome: Encoded | Failure) -> Encoded | Failure:
            advance()
            return outcome

        if self._cluster is None:
            model = self.model
            return parallel_map(lambda file: counted(_encode(model, file)), files)
        where = self._folder.path, self._folder.manifest.fingerprint
        futures = [
            self._cluster.submit(partial(_encode_there, *where, files[batch]))
            for batch in batches(len(files), _PHOTOS_A_TASK)
        ]
        return [counted(outcome) for future in futures for outcome in future.result()]


@lru_cache(1)
def _model_of(index: Path, fingerprint: str) -> Retriever:
    return IndexFolder.open(index).load_model()


def _encode_there(index: Path, fingerprint: str, files: Sequence[File]) -> list[Encoded | Failure]:
    return parallel_map(partial(_encode, _model_of(index, fingerprint)), files)


def _encode(model: Retriever, file: File) -> Encoded | Failure:
    try:
        content = file.read_bytes()
    except (InputError, MemoryError) as error:
        return Failure.of(file, error)
    try:
        try:
            photo = decode_photo(content, file.suffix)
        except InputError as error:
            return Failure(str(error), is_final=True)
        # One at a time, so that a photo's entry cannot depend on which others were in its batch.
        entry = model.entries([photo])
    except MemoryError as error:
        return Failure.of(file, error)
    return Encoded(entry, *(date_and_keywords(os.fsencode(file.path)) or (None, "")))


def date_and_keywords(path: bytes) -> tuple[str | None, str] | None:
    """As the ledger keeps them, or None if the file cannot be read."""
    with suppress(InputError, MemoryError):
        taken, keywords = read_metadata(File.at(os.fsdecode(path)))
        return taken.isoformat() if taken else None, "\n".join(keywords)
    return None


def reader_versions() -> str:
    """A file that was skipped is tried again once this changes."""
    found = (
        each
        for name, module in _READERS.items()
        if find_spec(module)
        for each in metadata.distributions(name=name)
    )
    return ", ".join(sorted({f"{each.name} {each.version}" for each in found}))

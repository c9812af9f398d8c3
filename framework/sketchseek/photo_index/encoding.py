"""Encode photos with an index's model, here or on a cluster."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path

import attrs

from sketchseek.codes.collection import Records
from sketchseek.errors import InputError
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.readers.images import MissingDecoderError
from sketchseek.readers.photos import decode_photo
from sketchseek.readers.source import File
from sketchseek.retrieval.retriever import Retriever
from sketchseek.runtime.threads import batches, parallel_map, thread_count
from sketchseek.stages.cluster import Cluster

_PHOTOS_A_TASK = 16


class NotAPhoto(InputError):
    """The bytes were read, so trying again would fail again."""


class PhotoEncoder:
    def __init__(self, folder: IndexFolder, source: Path, cluster: Cluster | None) -> None:
        self._folder, self._cluster = attrs.evolve(folder, path=folder.path.absolute()), cluster
        if cluster:
            cluster.require_shared(source, self._folder.data)

    @property
    def width(self) -> int:
        """How many photos can be encoded at once."""
        return self._cluster.size if self._cluster else thread_count()

    @cached_property
    def _model(self) -> Retriever:
        return self._folder.load_model()

    @property
    def description(self) -> str:
        model = self._model
        if (vocabulary := model.vocabulary) is None:
            return f"The model is {model.spec.name}."
        known = {"objects": vocabulary.objects, "attributes": vocabulary.attributes}
        lists = [
            f"{len(names)} {kind}: {', '.join(names)}." for kind, names in known.items() if names
        ]
        return "\n".join([f"The model is {model.spec.name}. It knows", *lists])

    def encode(self, files: Sequence[File]) -> list[Records | InputError]:
        if self._cluster is None:
            return parallel_map(partial(_encode, self._model), files)
        futures = [
            self._cluster.submit(partial(_encode_there, self._folder, files[batch]))
            for batch in batches(len(files), _PHOTOS_A_TASK)
        ]
        return [outcome for future in futures for outcome in future.result()]


_model_of = lru_cache(1)(IndexFolder.load_model)


def _encode_there(folder: IndexFolder, files: Sequence[File]) -> list[Records | InputError]:
    return parallel_map(partial(_encode, _model_of(folder)), files)


def _encode(model: Retriever, file: File) -> Records | InputError:
    try:
        content = file.read_bytes()
    except InputError as error:
        return error
    try:
        photo = decode_photo(content)
    except MissingDecoderError as error:  # worth another try once its extra is installed
        return error
    except InputError as error:
        return NotAPhoto(str(error))
    # One at a time, so that a photo's entry cannot depend on which others were in its batch.
    return model.entries([photo])

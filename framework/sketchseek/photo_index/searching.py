"""Search an index."""

import os
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import attrs

from sketchseek.codes.collection import Collection
from sketchseek.data.queries import Hit
from sketchseek.errors import ConfigError, InputError, PhotoIndexError
from sketchseek.photo_index.folder import IndexFolder, storage_errors
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.queries import Prepared, only_form, prepare
from sketchseek.runtime.threads import parallel_map
lazy from sketchseek.recognition.recognizer import Recognizer, open_recognizer

# How many of a sketch's best photos are compared with its shape. Each may have to be decoded.
SHAPE_CANDIDATES = 60


@attrs.frozen
class Answer:
    """The hits of one query, best first. In a batch, a query that failed has ``error`` set."""

    query: Any
    results: Sequence[Hit] = ()
    understood: str = ""
    notes: Sequence[str] = ()
    error: str | None = None


class PhotoIndex:
    """An index, open for searching. It sees what writers commit, and threads can share it.

    Parameters
    ----------
    recognizer : Recognizer or path
        For sketch queries.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        recognizer: Recognizer | str | os.PathLike[str] | None = None,
    ) -> None:
        self.path, self._recognizer = Path(path).expanduser().absolute(), recognizer
        with storage_errors(self.path):
            folder = IndexFolder.open(self.path)
            self.model, self._fingerprint = folder.load_model(), folder.fingerprint
        self._mapped: tuple[Any, Collection] | None = None

    def __len__(self) -> int:
        ledger, photos = self._snapshot()
        ledger.close()
        return len(photos.codes)

    def search(
        self,
        text: str | None = None,
        *,
        image: Any = None,
        layout: Any = None,
        sketch: Any = None,
        top: int = 10,
        codes_only: bool = False,
        by_shape: bool = False,
    ) -> Answer:
        """Search by exactly one of text, image, layout and sketch.

        Parameters
        ----------
        image : path, Pillow image or uint8 array
        layout : path, ``{"regions": [...]}`` or Layout
        sketch : anything that ``read_sketches`` takes
        codes_only : bool
            Rank by codes alone.
        by_shape : bool
            For a sketch, order its category's best photos by how much they look like it.
        """
        request = {"text": text, "image": image, "layout": layout, "sketch": sketch}
        return self._answer(request, top, codes_only, by_shape)

    def search_many(
        self,
        requests: Iterable[Mapping[str, Any]],
        *,
        top: int = 10,
        codes_only: bool = False,
        by_shape: bool = False,
    ) -> list[Answer]:
        """Answer mappings such as ``{"text": "a car"}`` in order. A bad one stops no other."""

        def answer(request: Mapping[str, Any]) -> Answer:
            try:
                return self._answer(request, top, codes_only, by_shape)
            except InputError as error:
                return Answer(_label(request), error=str(error))

        return parallel_map(answer, requests)

    def path_of(self, photo_id: str) -> str | None:
        """Where the photo with this ``Hit.id`` is, if it is still in the index and on the disk."""
        if not re.fullmatch("[0-9a-f]{32}", photo_id):
            return None
        ledger, _ = self._snapshot()
        with closing(ledger), storage_errors(self.path):
            copies = ledger.photos_with(bytes.fromhex(photo_id), before=2**62)
        return next(filter(os.path.isfile, (os.fsdecode(one.path) for _, one in copies)), None)

    def answer(
        self,
        prepared: Prepared,
        top: int,
        *,
        skip: int = 0,
        codes_only: bool = False,
        by_shape: bool = False,
    ) -> Answer:
        """The ``top`` hits of a query that is already prepared, less the first ``skip``."""
        if top < 1:
            raise ConfigError(f"top must be at least 1, not {top}")
        own, query = self.model.representation, prepared.query
        if by_shape and prepared.request.sketch is not None:
            best = self._hits(prepared, 0, max(top, SHAPE_CANDIDATES), codes_only)
            rescored = zip(best, own.shape_scores(prepared.request, best), strict=True)
            hits = [attrs.evolve(hit, score=score) for hit, score in rescored]
            hits = sorted(hits, key=lambda hit: -hit.score)[skip:top]
        else:
            hits = self._hits(prepared, skip, top, codes_only)
        return Answer(query.view, hits, query.understood, list(own.notes(query, codes_only)))

    def _answer(
        self, request: Mapping[str, Any], top: int, codes_only: bool, by_shape: bool
    ) -> Answer:
        form, value = only_form(request)
        prepared = prepare(self.model, form, value, self.recognizer)
        answer = self.answer(prepared, top, codes_only=codes_only, by_shape=by_shape)
        return attrs.evolve(answer, query=_label(request))

    def recognizer(self) -> Recognizer:
        """The model that names sketches, which is opened when it is first needed."""
        self._recognizer = recognizer = open_recognizer(self._recognizer)
        return recognizer

    def _hits(self, prepared: Prepared, skip: int, top: int, codes_only: bool) -> list[Hit]:
        ledger, photos = self._snapshot()
        with closing(ledger), storage_errors(self.path):
            ranking = self.model.ranker(photos, codes_only).top(prepared.query, top)
            slots, scores = (column[skip:] for column in ranking)
            with ledger.transaction():
                found = ledger.photos_at(slots.tolist())
        if not found:
            return []
        explained = self.model.representation.explain(prepared.query, photos.records(slots))
        return [
            Hit(os.fsdecode(photo.path), score, why.matches, why.missing, photo.digest.hex())
            for photo, score, why in zip(found, scores.tolist(), explained, strict=True)
            if photo is not None  # a writer removed it a moment ago
        ]

    def _snapshot(self) -> tuple[Ledger, Collection]:
        """The committed photos, and the ledger that their slots belong to."""
        with storage_errors(self.path):
            while True:
                folder = IndexFolder.open(self.path)
                if folder.fingerprint != self._fingerprint:
                    raise PhotoIndexError(
                        f"{self.path}: was rebuilt with another model; open it again"
                    )
                try:
                    return self._read(folder)
                except FileNotFoundError, sqlite3.OperationalError:
                    if IndexFolder.open(self.path) == folder:  # else it was compacted under us
                        raise

    def _read(self, folder: IndexFolder) -> tuple[Ledger, Collection]:
        ledger, mapped = Ledger(folder.data), self._mapped
        try:
            with ledger.transaction():
                state = ledger.state()
                if mapped is None or mapped[0] != state:
                    self._mapped = mapped = (
                        state,
                        folder.files.collection(state[0], self.model.distance, ledger.live()),
                    )
        except BaseException:
            ledger.close()
            raise
        return ledger, mapped[1]


def _label(request: Mapping[str, Any]) -> Any:
    """The query as the user wrote it, or just its form where it is an object in memory."""
    form = next((key for key, value in request.items() if value is not None), None)
    value = request.get("label", request.get(form or ""))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if isinstance(value, str | dict) else form

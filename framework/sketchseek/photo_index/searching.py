"""Search an index."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import attrs
import numpy as np

from sketchseek.data.queries import Hit
from sketchseek.errors import ConfigError, InputError, PhotoIndexError
from sketchseek.photo_index.candidates import Candidate, Candidates
from sketchseek.photo_index.database import Photo
from sketchseek.photo_index.filters import DateLike, Filter, Folders
from sketchseek.photo_index.folder import IndexFolder, storage_errors
from sketchseek.photo_index.format_1 import Ledger1
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.names import with_names
from sketchseek.photo_index.queries import Prepared, forms_of, label_of, prepare
from sketchseek.photo_index.snapshot import Snapshot
from sketchseek.runtime.threads import parallel_map
lazy from sketchseek.recognition.recognizer import Recognizer, open_recognizer

# How many of a sketch's best photos are compared with its shape. Each may have to be decoded.
SHAPE_CANDIDATES = 60
# How many of the best photos are examined for matches to order by date.
SORTED_CANDIDATES = 2000


@attrs.frozen
class Answer:
    """The hits of one query, best first. In a batch, a query that failed has ``error`` set.

    ``searched`` is how many photos passed the filters.
    """

    query: Any
    results: Sequence[Hit] = ()
    understood: str = ""
    notes: Sequence[str] = ()
    error: str | None = None
    searched: int = 0


@attrs.frozen(kw_only=True)
class SearchOptions:
    """All of a search but its query.

    Attributes
    ----------
    codes_only : bool
        Rank by codes alone.
    by_shape : bool
        For a sketch, order its category's best photos by how much they look like it.
    category : str or None
        What a sketch shows, in place of the recogniser's guess.
    within : folder or folders
    after, before : date, datetime or text such as "2019", "2019-06" or "2019-06-30"
        From the start of ``after``, up to the start of ``before``.
    sort : "score" or "date"
        By date, the matches come newest first, and then the partial hits by score.
    names : bool
        Whether folder names, file names and keywords count in a text search.
    """

    top: int = 10
    codes_only: bool = False
    by_shape: bool = False
    category: str | None = None
    within: Folders | None = None
    after: DateLike | None = None
    before: DateLike | None = None
    sort: Literal["score", "date"] = "score"
    names: bool = True
    filter: Filter = attrs.field(init=False)

    @filter.default
    def _filter(self) -> Filter:
        return Filter(self.within, self.after, self.before)

    def __attrs_post_init__(self) -> None:
        if self.top < 1:
            raise ConfigError(f"top must be at least 1, not {self.top}")
        if self.sort not in ("score", "date"):
            raise ConfigError(f"sort must be 'score' or 'date', not {self.sort!r}")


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
            self.model, self._fingerprint = folder.load_model(), folder.manifest.fingerprint
        self._snapshot: Snapshot | None = None

    def __len__(self) -> int:
        return self.read(lambda snapshot, _: int(np.bitwise_count(snapshot.live).sum()))

    def search(
        self,
        text: str | None = None,
        *,
        image: Any = None,
        layout: Any = None,
        sketch: Any = None,
        **options: Any,
    ) -> Answer:
        """Search by a text, by one of image, layout and sketch, or by both.

        Parameters
        ----------
        image : path, Pillow image or uint8 array
        layout : path, ``{"regions": [...]}`` or Layout
        sketch : anything that ``read_sketches`` takes
        **options
            The attributes of :class:`SearchOptions`.
        """
        request = {"text": text, "image": image, "layout": layout, "sketch": sketch}
        return self.answer_request(request, SearchOptions(**options))

    def search_many(self, requests: Iterable[Mapping[str, Any]], **options: Any) -> list[Answer]:
        """Answer mappings such as ``{"text": "a car"}`` in order. A bad one stops no other."""
        chosen = SearchOptions(**options)
        self.read(lambda snapshot, _: snapshot.selected(chosen.filter))  # a bad filter stops all

        def answer(request: Mapping[str, Any]) -> Answer:
            try:
                return self.answer_request(request, chosen)
            except InputError as error:
                return Answer(label_of(request), error=str(error))

        return parallel_map(answer, requests)

    def path_of(self, photo_id: str) -> str | None:
        """Where the photo with this ``Hit.id`` is, if it is still in the index and on the disk."""
        if not re.fullmatch("[0-9a-f]{32}", photo_id):
            return None
        files = self.read(lambda _, ledger: ledger.files_with(bytes.fromhex(photo_id)))
        return next(filter(os.path.isfile, (os.fsdecode(file.path) for file in files)), None)

    def recognizer(self) -> Recognizer:
        """The model that names sketches, which is opened when it is first needed."""
        self._recognizer = recognizer = open_recognizer(self._recognizer)
        return recognizer

    def answer(self, prepared: Prepared, options: SearchOptions) -> Answer:
        """Search for a query that is already prepared."""
        request = prepared.request
        return self._search(request.text if request.form == "text" else None, prepared, options)

    def answer_request(self, request: Mapping[str, Any], options: SearchOptions) -> Answer:
        """Search for one mapping, as ``search_many`` takes them."""
        if isinstance(malformed := request.get("error"), InputError):
            raise malformed
        form, value, text = forms_of(request)
        try:
            prepared = prepare(self.model, form, value, self.recognizer, text, options.category)
        except InputError as refusal:
            is_text = form == "text" and isinstance(value, str)
            if not is_text or not (answer := self._search(value, None, options)).results:
                raise
            note = f"Found with names and keywords, since the model refused the query: {refusal}"
            return attrs.evolve(answer, query=label_of(request), notes=[note, *answer.notes])
        return attrs.evolve(self.answer(prepared, options), query=label_of(request))

    def _search(
        self, text: str | None, prepared: Prepared | None, options: SearchOptions
    ) -> Answer:
        """With nothing prepared, the text is searched as far as names can stand in for it."""
        own, query = self.model.representation, prepared.query if prepared else None
        by_shape = options.by_shape and prepared and prepared.request.sketch is not None
        top = max(options.top, SHAPE_CANDIDATES) if by_shape else options.top

        def search(snapshot: Snapshot, ledger: Ledger | Ledger1) -> Answer:
            among, folders = snapshot.selected(options.filter)
            ranking = Candidates(self.model, snapshot, options.codes_only)
            notes = [*own.notes(query, options.codes_only)] if query else []

            def best(count: int) -> list[Candidate]:
                if text and options.names and not options.codes_only:
                    return with_names(ranking, text, query, among, count)
                return ranking.best(query, among, count) if query else []

            found = best(top)
            if options.sort == "date":
                if query is None or (not by_shape and ranking.tells_matches(query, found)):
                    found = best(max(top, SORTED_CANDIDATES))
                found = _newest_first(found, snapshot, notes)[:top]
            if snapshot.lacks_dates and (options.after or options.before or options.sort == "date"):
                notes.append(_UNDATED)
            with ledger.transaction():
                photos = [ledger.photo_at(candidate.slot) for candidate in found]
            # A writer may have removed one a moment ago.
            hits = [
                _hit(c, photo, folders) for c, photo in zip(found, photos, strict=True) if photo
            ]
            searched = int(np.bitwise_count(among).sum())
            return Answer(text, hits, query.understood if query else "", notes, None, searched)

        answer = self.read(search)
        if not (by_shape and prepared):
            return answer
        rescored = zip(
            answer.results, own.shape_scores(prepared.request, answer.results), strict=True
        )
        hits = [attrs.evolve(hit, score=score) for hit, score in rescored]
        kept = sorted(hits, key=lambda hit: -hit.score)[: options.top]
        return attrs.evolve(
            answer, results=kept if options.sort == "score" else [h for h in hits if h in kept]
        )

    def read[Result](self, read: Callable[[Snapshot, Ledger | Ledger1], Result]) -> Result:
        """Read the committed photos, and the ledger that their slots belong to."""
        with storage_errors(self.path):
            while True:
                folder = IndexFolder.open(self.path)
                if folder.manifest.fingerprint != self._fingerprint:
                    raise PhotoIndexError(
                        f"{self.path}: was rebuilt with another model; open it again"
                    )
                try:
                    with closing(folder.ledger()) as ledger:
                        with ledger.transaction():
                            snapshot = self._snapshot
                            if snapshot is None or not snapshot.is_current(folder, ledger):
                                self._snapshot = snapshot = Snapshot(folder, ledger, snapshot)
                        return read(snapshot, ledger)
                except FileNotFoundError, sqlite3.OperationalError:
                    if IndexFolder.open(self.path) == folder:  # else it was compacted under us
                        raise


_UNDATED = (
    "Some photos still have their file's date and not the camera's. Run `sketchseek index` while "
    "their files are in reach."
)


def _newest_first(
    found: Sequence[Candidate], snapshot: Snapshot, notes: list[str]
) -> list[Candidate]:
    times, matches = snapshot.times, [candidate for candidate in found if candidate.is_match]
    if len(matches) >= SORTED_CANDIDATES:
        notes.append(f"Only the best {len(matches):,} matches were ordered by date.")
    matches.sort(key=lambda candidate: -times[candidate.slot])
    return matches + [candidate for candidate in found if not candidate.is_match]


def _hit(candidate: Candidate, photo: Photo, folders: tuple[bytes, ...]) -> Hit:
    paths = [file.path for file in photo.files]
    if len(paths) > 1:  # the first that is there, in the folders that were searched
        inside = [path for path in paths if path.startswith(folders)] or paths
        shown = next(filter(os.path.exists, inside), inside[0])
        paths.sort(key=lambda path: path != shown)
    path, *copies = map(os.fsdecode, paths)
    return Hit(
        path,
        candidate.score,
        candidate.why.matches,
        candidate.why.missing,
        photo.digest.hex(),
        copies=tuple(copies),
        date=datetime.fromisoformat(photo.date) if photo.date else None,
        named=candidate.named,
    )

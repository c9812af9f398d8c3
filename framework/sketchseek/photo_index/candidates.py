"""Rank any set of an index's photos, and say of each whether it is a match."""

from collections.abc import Sequence

import attrs
import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.queries import Explanation, Query
from sketchseek.photo_index.snapshot import Snapshot, slots_of
from sketchseek.retrieval.retriever import Retriever

_SAMPLE = 32


@attrs.frozen
class Candidate:
    """``named`` has the words of the query that its names or keywords answer."""

    slot: int
    score: float
    why: Explanation = attrs.Factory(Explanation)
    named: tuple[str, ...] = ()

    @property
    def is_match(self) -> bool:
        return not self.why.missing


@attrs.frozen
class Candidates:
    model: Retriever
    snapshot: Snapshot
    codes_only: bool = False

    def best(self, query: Query, among: Array, count: int) -> list[Candidate]:
        if not among.any():
            return []
        photos = self.snapshot.stored.collection(self.model.distance, among)
        ranker = self.model.ranker(photos, self.codes_only)
        slots, scores = ranker.top(query := ranker.refined(query), count)
        explained = self.model.representation.explain(query, photos.records(slots))
        return list(map(Candidate, slots.tolist(), scores.tolist(), explained, strict=True))

    def tells_matches(self, query: Query, best: Sequence[Candidate]) -> bool:
        """Whether the model calls any photo no match. Some only put photos in order."""
        if not best or not all(candidate.is_match for candidate in best):
            return True
        photos = self.snapshot.stored.collection(self.model.distance, self.snapshot.live)
        slots = slots_of(self.snapshot.live)
        sample = slots[np.linspace(0, len(slots) - 1, min(_SAMPLE, len(slots))).astype(int)]
        return any(
            why.missing for why in self.model.representation.explain(query, photos.records(sample))
        )

"""Rank a collection for queries. Experiments and indexes both search through this."""

from collections.abc import Sequence

import attrs
import numpy as np

from sketchseek.codes.collection import Collection, Records
from sketchseek.components.hashing import Hasher
from sketchseek.components.representation import Representation
from sketchseek.data.arrays import Array
from sketchseek.data.queries import Query
from sketchseek.errors import PluginError
from sketchseek.runtime.threads import batches, blas_limits, parallel_map


@attrs.frozen
class Ranker:
    """The nearest codes give a shortlist, which the representation may score in its own way.

    Its scores are from 0 to 1. Photos beyond the shortlist then follow with their nearness less 1.
    """

    representation: Representation
    hasher: Hasher
    photos: Collection
    shortlist: int
    codes_only: bool = False

    @blas_limits.at_most(1)  # its rounding changes with its threads
    def refined(self, query: Query) -> Query:
        """What ``top`` is to be given, and its hits explained by."""

        def nearest(count: int) -> Records:
            ids, _ = _nearest_of_any(*self.photos.codes.search(self._probes(query), count), count)
            return self.photos.records(np.sort(ids))

        return query if self.codes_only else self.representation.refine(query, nearest)

    @blas_limits.at_most(1)
    def top(self, query: Query, count: int) -> tuple[Array, Array]:
        """The ids and scores of the best photos, with ties in order of id."""
        is_rescored = self.representation.scorer(query, self.codes_only) is not None
        probes, wanted = self._probes(query), max(count, self.shortlist * is_rescored)
        ids, distances = _nearest_of_any(*self.photos.codes.search(probes, wanted), wanted)
        nearness = self.photos.codes.scores(probes, distances)
        if not is_rescored or len(ids) == 0:
            return ids, nearness
        listed, scores = self._rescored(query, ids[: self.shortlist])
        order, rest = np.argsort(-scores, kind="stable"), ~np.isin(ids, listed)
        return (
            np.concatenate([listed[order], ids[rest]])[:count],
            np.concatenate([scores[order], nearness[rest] - 1])[:count],
        )

    def all_scores(self, queries: Sequence[Query]) -> Array:
        """Every photo's score for each query, in a collection with no gaps, and with no sorting.

        Where whole-numbered distances decide alone, the scores are those, negated.
        """
        parts = parallel_map(lambda rows: self._score(queries[rows]), batches(len(queries), 16))
        return np.concatenate(parts)

    def _score(self, queries: Sequence[Query]) -> Array:
        queries = list(map(self.refined, queries))
        codes, probes = self.photos.codes, list(map(self._probes, queries))
        distances = codes.distances(np.concatenate(probes))[:, : len(codes)]
        if len(distances) > len(queries):
            ends = np.cumsum(list(map(len, probes)))
            distances = np.array([own.min(axis=0) for own in np.split(distances, ends[:-1])])
        rescored = [self.representation.scorer(query, self.codes_only) for query in queries]
        if distances.dtype.kind == "i" and not any(rescored):
            return np.asarray(np.negative(distances, out=distances))
        scores = np.array(list(map(codes.scores, probes, distances, strict=True)))
        for row in np.flatnonzero([scorer is not None for scorer in rescored]).tolist():
            nearest = np.argsort(distances[row], kind="stable")[: self.shortlist]
            listed, own = self._rescored(queries[row], nearest)
            scores[row] -= 1
            scores[row, listed] = own
        return scores

    def _probes(self, query: Query) -> Array:
        def hashed(vectors: Array) -> Array:
            return self.photos.codes.probes(self.hasher, vectors, query.view)

        return self.representation.probes(query, hashed)

    def _rescored(self, query: Query, nearest: Array) -> tuple[Array, Array]:
        own, listed = self.representation, np.sort(nearest)
        if not self.codes_only:
            listed = np.union1d(listed, own.candidates(query, self.photos, self.shortlist))
        scorer = own.scorer(query, self.codes_only)
        assert scorer is not None
        scores = np.asarray(scorer(self.photos.records(listed)))
        if scores.shape != listed.shape or not np.all((scores >= 0) & (scores <= 1)):
            scoring = own.steps.get("reranker", own)
            raise PluginError(f"{scoring!r} must give each record a score from 0 to 1")
        return listed, scores


def _nearest_of_any(distances: Array, ids: Array, count: int) -> tuple[Array, Array]:
    """Merge the neighbours of several probes, keeping each photo's smallest distance."""
    if len(ids) == 1:
        return ids[0], distances[0]
    # No photo beyond the last neighbour of the luckiest probe can be among the nearest.
    within = distances <= distances[:, -1:].astype(float).min(initial=np.inf)
    ids, distances = ids[within], distances[within]
    order = np.lexsort((ids, distances))
    firsts = order[np.sort(np.unique(ids[order], return_index=True)[1])[:count]]
    return ids[firsts], distances[firsts]

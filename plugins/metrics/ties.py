"""Where the relevant results lie in each ranking, which is all that most metrics need."""

from abc import abstractmethod
from typing import Literal

import attrs
import numpy as np

from sketchseek import Array, Metric, Rankings, batches, component, parallel_map

from .. import citations
from .counting import count_by_distance, hit_ranks

_BLOCK = 2_000_000


@attrs.frozen(eq=False)
class Groups:
    """The groups of tied results that hold a hit (a relevant result), by query and from the best.

    Attributes
    ----------
    query, start, size, hits : int arrays, (groups,)
        Each group's query, how many results come before it, how many it has, and how many are hits.
    relevant : int array, (queries,)
    """

    query: Array
    start: Array
    size: Array
    hits: Array
    relevant: Array

    @property
    def hits_before(self) -> Array:
        earlier_queries = np.cumsum(self.relevant) - self.relevant
        return np.asarray(np.cumsum(self.hits) - self.hits - earlier_queries[self.query])

    def places_within(self, k: int | None) -> Array:
        """How many of each group's places lie among the first ``k``."""
        return self.size if k is None else np.clip(k - self.start, 0, self.size)

    def hits_within(self, k: int | None) -> Array:
        """For each query, the expected number of hits among the first ``k``."""
        return self.total(self.hits * self.places_within(k) / self.size)

    def total(self, values: Array) -> Array:
        """For each query, the sum over its groups; NaN for a query with nothing relevant."""
        totals = np.bincount(self.query, values, len(self.relevant))
        return np.where(self.relevant > 0, totals, np.nan)


@component
class RankMetric(Metric):
    """A function of the ranks of the relevant results. Queries with none are left out.

    Parameters
    ----------
    ties : "expected" or "order"
        Take the mean over all orders of equal scores (McSherry and Najork 2008), or keep them in
        the database's order, as code that calls a stable sort does.
    """

    citation = citations.TIED_SCORES

    ties: Literal["expected", "order"] = "expected"

    def per_query(self, rankings: Rankings) -> Array:
        count, candidates = rankings.scores.shape

        def measure(rows: slice) -> Array:
            return self._measure(self._groups(rankings, rows), candidates)

        blocks = batches(count, max(_BLOCK // max(candidates, 1), 1))
        return np.concatenate(parallel_map(measure, blocks)) if count else np.zeros(0)

    @abstractmethod
    def _measure(self, groups: Groups, candidates: int) -> Array:
        """For each query of the groups, its value."""

    @property
    def convention(self) -> str:
        if self.ties == "order":
            return "tied results keep the database's order"
        return "tied results count as the mean over all their orders"

    def _labelled(self, name: str, k: int | None, *variants: str) -> str:
        """Any convention but the default shows, so that both can stand in one table."""
        shown = ", ".join(filter(None, (*variants, "ties in order" * (self.ties == "order"))))
        return name + (f"@{k}" if k else "") + (f" ({shown})" if shown else "")

    def _groups(self, rankings: Rankings, rows: slice) -> Groups:
        scores, relevant = rankings.scores[rows], np.asarray(rankings.relevant[rows], bool)
        if rankings.hamming:
            return (_counted if self.ties == "expected" else _counted_in_order)(scores, relevant)
        group = _sorted if self.ties == "expected" else _sorted_in_order
        found = list(map(group, costs_of(scores), relevant, strict=True))
        query = np.repeat(np.arange(len(found)), [len(start) for start, _, _ in found])
        start, size, hits = map(np.concatenate, zip(*found, strict=True))
        return Groups(query, start, size, hits, np.count_nonzero(relevant, axis=1))


def costs_of(scores: Array) -> Array:
    """Floats that sort from the best, with NaN last."""
    return np.negative(scores, dtype=np.result_type(scores, np.float32))


def _counted(scores: Array, relevant: Array) -> Groups:
    sizes, hits = count_by_distance(scores, relevant)
    held = np.nonzero(hits)
    starts = np.cumsum(sizes, axis=1) - sizes
    return Groups(held[0], starts[held], sizes[held], hits[held], hits.sum(axis=1))


def _counted_in_order(scores: Array, relevant: Array) -> Groups:
    ranks, counts = hit_ranks(scores, relevant)
    ones = np.ones_like(ranks)
    return Groups(np.repeat(np.arange(len(counts)), counts), ranks, ones, ones, counts)


def _sorted(costs: Array, relevant: Array) -> tuple[Array, Array, Array]:
    # Sorting values and finding the hits among them is several times as quick as argsort.
    ranked, (wanted, hits) = np.sort(costs), np.unique(costs[relevant], return_counts=True)
    start = np.searchsorted(ranked, wanted)
    return start, np.searchsorted(ranked, wanted, "right") - start, hits


def _sorted_in_order(costs: Array, relevant: Array) -> tuple[Array, Array, Array]:
    start = np.flatnonzero(relevant[np.argsort(costs, kind="stable")])
    return start, np.ones_like(start), np.ones_like(start)

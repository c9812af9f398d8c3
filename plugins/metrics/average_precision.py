"""Mean average precision."""

from typing import Literal

import numpy as np
from scipy.special import digamma

from sketchseek import Array, Count, component

from .draws import chance_of_hits
from .ties import Groups, RankMetric

_DIVISORS = {
    "relevant": "the number of relevant items in the database, as in trec_eval",
    "retrieved": "the number of relevant items among them, as in most hashing papers",
    "possible": "the number of relevant items that could be among them",
}


@component
class MeanAveragePrecision(RankMetric):
    """The precision at each relevant result, averaged.

    Parameters
    ----------
    k : int or None
        Only the first ``k`` results count. By default, the whole database.
    divide_by : "relevant", "retrieved" or "possible"
        With ``k``, the sum of precisions is divided by the number of relevant items, by the number
        among the first ``k`` (a query with none there scores 0), or by the lesser of the first and
        ``k``.
    """

    k: Count | None = None
    divide_by: Literal["relevant", "retrieved", "possible"] = "relevant"

    @property
    def label(self) -> str:
        is_variant = self.k is not None and self.divide_by != "relevant"
        return self._labelled("mAP", self.k, f"of {self.divide_by}" * is_variant)

    @property
    def convention(self) -> str:
        if self.k is None:
            return f"over the whole database; {super().convention}"
        return (
            f"the precisions at the hits among the first {self.k:,} results, divided by "
            f"{_DIVISORS[self.divide_by]}; {super().convention}"
        )

    def _measure(self, groups: Groups, candidates: int) -> Array:
        places, before = groups.places_within(self.k), groups.hits_before
        sums = _precisions(groups.start, groups.size, groups.hits, before, places)
        if self.k is None or self.divide_by != "retrieved":
            most = self.k if self.k and self.divide_by == "possible" else None
            return np.asarray(groups.total(sums) / np.clip(groups.relevant, 1, most))
        is_whole = places == groups.size
        whole = groups.total(sums * is_whole)
        values = whole / np.maximum(groups.total(groups.hits * is_whole), 1)
        # Where k cuts a group of ties, the divisor depends on how many of its hits make the cut.
        for cut in np.flatnonzero(~is_whole & (places > 0)):
            query, drawn = groups.query[cut], np.arange(min(groups.hits[cut], places[cut]) + 1)
            chances = chance_of_hits(drawn, groups.size[cut], groups.hits[cut], places[cut])
            own = _precisions(groups.start[cut], places[cut], drawn, before[cut], places[cut])
            values[query] = chances @ ((whole[query] + own) / np.maximum(before[cut] + drawn, 1))
        return np.asarray(values)


def _precisions(start: Array, size: Array, hits: Array, before: Array, places: Array) -> Array:
    """The expected sum of the precisions at the hits among a group's first ``places``.

    Place j from 0 is a hit with the chance ``hits / size``, and then ``before + 1 + j × slope``
    hits lie up to it. The sum over j has a closed form in harmonic numbers.
    """
    start, places = np.atleast_1d(start, places)
    slope = (hits - 1) / np.maximum(size - 1, 1)
    reciprocals, several = places / (start + 1), places > 1
    first = start[several] + 1
    reciprocals[several] = digamma(first + places[several]) - digamma(first)
    sums = slope * places + (before + 1 - slope * (start + 1)) * reciprocals
    return np.asarray(hits / size * sums)

"""Normalised discounted cumulative gain."""

from functools import lru_cache

import numpy as np

from sketchseek import Array, Count, component

from .. import citations
from .ties import Groups, RankMetric


@component
class NormalisedDCG(RankMetric):
    """``Σ 1 / log2(rank + 1)`` over the hits, as a share of the best possible sum.

    Parameters
    ----------
    k : int or None
        Only the first ``k`` results count. By default, the whole database.
    """

    citation = citations.NDCG + citations.TIED_SCORES

    k: Count | None = None

    @property
    def label(self) -> str:
        return self._labelled("nDCG", self.k)

    @property
    def convention(self) -> str:
        return f"each relevant item gains 1 / log2(rank + 1); {super().convention}"

    def _measure(self, groups: Groups, candidates: int) -> Array:
        up_to = _summed_discounts(candidates)
        discounts = up_to[groups.start + groups.places_within(self.k)] - up_to[groups.start]
        best = up_to[np.clip(groups.relevant, 1, self.k)]
        return np.asarray(groups.total(discounts * groups.hits / groups.size) / best)


@lru_cache(1)
def _summed_discounts(count: int) -> Array:
    return np.cumulative_sum(1 / np.log2(np.arange(count) + 2), include_initial=True)

"""The two measures that papers call recall@K."""

import numpy as np

from sketchseek import Array, Count, component

from .draws import chance_of_hits
from .ties import Groups, RankMetric


@component
class Recall(RankMetric):
    """The share of the relevant items that lies among the first ``k`` results."""

    k: Count = 10

    @property
    def label(self) -> str:
        return self._labelled("recall", self.k)

    @property
    def convention(self) -> str:
        return f"the share of all relevant items that is found; {super().convention}"

    def _measure(self, groups: Groups, candidates: int) -> Array:
        return np.asarray(groups.hits_within(self.k) / np.maximum(groups.relevant, 1))


@component
class Success(RankMetric):
    """Whether any of the first ``k`` results is relevant: the R@K of image-text retrieval."""

    k: Count = 1

    @property
    def label(self) -> str:
        return self._labelled("success", self.k)

    @property
    def convention(self) -> str:
        return f"the share of queries for which any relevant item is found; {super().convention}"

    def _measure(self, groups: Groups, candidates: int) -> Array:
        first, chances = groups.hits_before == 0, np.zeros(len(groups.query))
        size, hits, places = (
            own[first] for own in (groups.size, groups.hits, groups.places_within(self.k))
        )
        chances[first] = np.where(places > 0, 1 - chance_of_hits(0, size, hits, places), 0)
        return groups.total(chances)

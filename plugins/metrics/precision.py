"""Precision among the first results."""

import numpy as np

from sketchseek import Array, ConfigError, Count, Metric, Rankings, component

from .ties import Groups, RankMetric, costs_of


@component
class Precision(RankMetric):
    """The share of the first ``k`` results that is relevant."""

    k: Count = 10

    @property
    def label(self) -> str:
        return self._labelled("precision", self.k)

    def _measure(self, groups: Groups, candidates: int) -> Array:
        return groups.hits_within(self.k) / min(self.k, candidates)


@component
class ObjectPrecision(Metric):
    """The share of the query's objects in each of the first ``k`` photos (Siddiquie 2014, 4.5).

    Tied results count as the mean over all their orders.
    """

    k: Count = 10

    @property
    def label(self) -> str:
        return f"object-precision@{self.k}"

    def per_query(self, rankings: Rankings) -> Array:
        if rankings.object_share is None:
            raise ConfigError("object-precision measures only image, layout and text queries")
        costs, gains = np.fmin(costs_of(rankings.scores), np.inf), rankings.object_share
        k = min(self.k, costs.shape[1])
        last = np.partition(costs, k - 1, axis=1)[:, k - 1, None]
        ahead, tied = costs < last, costs == last
        sure, shared = (np.sum(gains, axis=1, where=own, dtype=float) for own in (ahead, tied))
        return np.asarray((sure + shared * (k - ahead.sum(axis=1)) / tied.sum(axis=1)) / k)

"""Precision among the first results."""

import numpy as np

from sketchseek import Array, ConfigError, Count, Metric, Rankings, component

from .ties import tie_groups


@component
class Precision(Metric):
    """The share of the first ``k`` results that is relevant, in expectation over ties.

    Queries with nothing relevant are left out.
    """

    k: Count = 10

    @property
    def label(self) -> str:
        return f"precision@{self.k}"

    def per_query(self, rankings: Rankings) -> Array:
        values = self._mean_gain(rankings.scores, rankings.relevant)
        return np.where(rankings.relevant.any(axis=1), values, np.nan)

    def _mean_gain(self, scores: Array, gains: Array) -> Array:
        groups = map(tie_groups, scores, gains, strict=True)
        return np.array([np.mean((total / size)[: self.k]) for _, size, total, _ in groups])


@component
class ObjectPrecision(Precision):
    """The share of the query's objects in each of the first ``k`` photos (Siddiquie 2014, 4.5)."""

    @property
    def label(self) -> str:
        return f"object-precision@{self.k}"

    def per_query(self, rankings: Rankings) -> Array:
        if rankings.object_share is None:
            raise ConfigError("object-precision measures only image, layout and text queries")
        return self._mean_gain(rankings.scores, rankings.object_share)

"""Look-up in a hash table: everything within a Hamming radius is returned, in no order."""

from typing import Annotated, Literal

import numpy as np

from sketchseek import Array, Metric, Range, Rankings, component

from .counting import count_by_distance


@component
class RadiusPrecision(Metric):
    """The share of the codes within ``radius`` bits of the query's that is relevant.

    Pipelines without Hamming distances, and queries with nothing relevant, are left out.

    Parameters
    ----------
    empty : "zero" or "skip"
        What becomes of a query with no code within the radius.
    """

    radius: Annotated[int, Range(0)] = 2
    empty: Literal["zero", "skip"] = "zero"

    @property
    def label(self) -> str:
        return f"precision within radius {self.radius}" + " (empty skipped)" * (
            self.empty == "skip"
        )

    @property
    def convention(self) -> str:
        fate = "scores 0" if self.empty == "zero" else "is left out"
        return f"a query with no code within the radius {fate}"

    def per_query(self, rankings: Rankings) -> Array:
        if not rankings.hamming:
            return np.full(len(rankings.scores), np.nan)
        found, hits = within_each_radius(rankings)
        at = min(self.radius, found.shape[1] - 1)
        counts = (hits[:, -1] > 0) & ((found[:, at] > 0) | (self.empty == "zero"))
        return np.where(counts, hits[:, at] / np.maximum(found[:, at], 1), np.nan)


def within_each_radius(rankings: Rankings) -> tuple[Array, Array]:
    """How many codes, and how many relevant ones, lie within each radius up to the farthest."""
    sizes, hits = count_by_distance(rankings.scores, rankings.relevant)
    if rankings.ignored is not None:
        sizes -= count_by_distance(rankings.scores, rankings.ignored)[1]
    radii = 1 + np.flatnonzero(sizes.any(axis=0)).max(initial=0)
    return np.cumsum(sizes[:, :radii], axis=1), np.cumsum(hits[:, :radii], axis=1)

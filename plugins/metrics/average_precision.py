"""Mean average precision."""

import numpy as np

from sketchseek import Array, Metric, Rankings, component

from .ties import tie_groups


@component
class MeanAveragePrecision(Metric):
    """Average precision, in expectation over the orders of ties (McSherry and Najork 2008).

    Queries with nothing relevant are left out.
    """

    @property
    def label(self) -> str:
        return "mAP"

    def per_query(self, rankings: Rankings) -> Array:
        return np.array(
            list(map(_average_precision, rankings.scores, rankings.relevant, strict=True))
        )


def _average_precision(scores: Array, relevant: Array) -> float:
    if not relevant.any():
        return np.nan
    start, size, hits, hits_before = tie_groups(scores, relevant)
    ranks = np.arange(len(scores))
    # Given that this rank is a hit, how many there are up to it.
    so_far = hits_before + 1 + (ranks - start) * (hits - 1) / np.maximum(size - 1, 1)
    return float(np.sum(hits / size * so_far / (ranks + 1)) / relevant.sum())

"""Classification accuracy."""

import numpy as np

from sketchseek import Array, Count, Metric, Rankings, component


@component
class Accuracy(Metric):
    """Whether the right category is among the ``top`` answers."""

    top: Count = 1

    @property
    def label(self) -> str:
        return "accuracy" if self.top == 1 else f"top-{self.top}"

    def per_query(self, rankings: Rankings) -> Array:
        best = np.argsort(-rankings.scores, axis=1, kind="stable")[:, : self.top]
        return np.asarray(np.take_along_axis(rankings.relevant, best, axis=1).any(axis=1), float)

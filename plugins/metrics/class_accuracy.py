"""Accuracy with every class counting the same."""

import numpy as np

from sketchseek import Array, Metric, Rankings, component

from .accuracy import Accuracy


@component
class ClassAccuracy(Metric):
    """The mean over the true classes of the accuracy within each."""

    @property
    def label(self) -> str:
        return "class-accuracy"

    def per_query(self, rankings: Rankings) -> Array:
        weights = np.ones(len(rankings.scores)) if rankings.weights is None else rankings.weights
        _, classes = np.unique(rankings.relevant, axis=0, return_inverse=True)
        sizes = np.bincount(classes, weights)
        return np.asarray(Accuracy().per_query(rankings) * sizes.mean() / sizes[classes])

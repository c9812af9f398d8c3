from collections.abc import Sequence

import numpy as np
from skimage.feature import hog

import sketchseek


@sketchseek.component
class HOG(sketchseek.Featurizer):
    """Histograms of oriented gradients (Dalal and Triggs 2005), from scikit-image."""

    cells: sketchseek.Count = 6
    orientations: sketchseek.Count = 9

    def transform(self, X: Sequence[sketchseek.Array] | sketchseek.Array) -> sketchseek.Array:
        cell = len(X[0]) // self.cells
        return np.array([hog(ink, self.orientations, (cell, cell), (2, 2)) for ink in X])

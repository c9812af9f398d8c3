"""Adaptive mean-shift, as Eitz 2012 clusters a category in section 6."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from sketchseek import Array, Component, Count, component

_STEPS = 200
# The Gaussian's deviation as a share of the bandwidth, which so holds three deviations.
_DEVIATION = 1 / 3
# A mode needs this share of the sketches, and two at least, to be more than an outlier.
_LEAST_SHARE = 0.05


@component
class MeanShift(Component):
    """Climbs a sum of Gaussians, each as wide as its point's distance to a neighbour.

    That follows Georgescu, Shimshoni and Meer 2003. They have equal heights: with hundreds of
    dimensions, the factor ``b^−d`` would leave only the narrowest. An outlier joins the nearest
    cluster.

    Parameters
    ----------
    neighbours : int or None
        Which neighbour; by default ``n^(4 / 5)`` over 2, which grows as density estimates need.
    """

    neighbours: Count | None = None

    def fit_predict(self, X: Array, y: None = None) -> Array:
        """Each point's cluster, from 0."""
        self.check_params()
        return _clusters(np.asarray(X), self.neighbours or max(round(len(X) ** 0.8 / 2), 1))


def _clusters(points: Array, neighbours: int) -> Array:
    widths = np.sort(cdist(points, points), axis=1)[:, min(neighbours, len(points) - 1)]
    if not widths.any():
        return np.zeros(len(points), np.int64)
    widths = _DEVIATION * np.maximum(widths, widths[widths > 0].min())
    modes, norms = points, np.sum(points**2, axis=1)
    for _ in range(_STEPS):
        squares = np.sum(modes**2, axis=1)[:, None] + norms - 2 * modes @ points.T
        pulls = np.exp(-squares / (2 * widths**2)) / widths**2
        modes, before = pulls @ points / pulls.sum(axis=1, keepdims=True), modes
        if np.linalg.norm(modes - before, axis=1).max() < 1e-3 * widths.min():
            break
    _, found = connected_components(cdist(modes, modes) < widths.min() / 2)
    sizes = np.bincount(found)
    least = min(max(2, _LEAST_SHARE * len(points)), int(sizes.max()))
    kept = np.flatnonzero(sizes >= least)
    centres = np.array([modes[found == cluster].mean(axis=0) for cluster in kept])
    return np.asarray(cdist(modes, centres).argmin(axis=1))

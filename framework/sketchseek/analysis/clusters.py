"""Adaptive mean-shift clusters, iconic sketches and t-SNE places (Eitz 2012, section 6)."""

import attrs
import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from sketchseek.analysis.tsne import tsne
from sketchseek.data.arrays import Array

#: Of a larger category, an evenly spaced sample of this size is clustered and mapped.
MAX_MEMBERS = 200
_STEPS = 200
# The Gaussian's deviation as a share of the bandwidth, which so holds three deviations.
_DEVIATION = 1 / 3
# A mode needs this share of the sketches, and two at least, to be more than an outlier.
_LEAST_SHARE = 0.05


@attrs.frozen(eq=False)
class Category:
    """Positions are those in the data set.

    Attributes
    ----------
    members, clusters, places : arrays
        The sketches; the cluster of each, from 0 for the largest; and its ``x, y`` in 0..1.
    iconic : array
        For each cluster, the sketch nearest to its mean.
    """

    name: str
    members: Array
    clusters: Array
    iconic: Array
    places: Array


def mean_shift(points: Array, neighbours: int) -> Array:
    """Each point's cluster, largest first.

    The density is a sum of Gaussians, each as wide as its point's distance to that neighbour
    (Georgescu, Shimshoni and Meer 2003). They have equal heights: with hundreds of dimensions, the
    factor ``b^−d`` would leave only the narrowest. An outlier joins the nearest cluster.
    """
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
    nearest = cdist(modes, centres).argmin(axis=1)
    return np.asarray(np.argsort(np.argsort(-np.bincount(nearest), kind="stable"))[nearest])


def study(name: str, members: Array, vectors: Array, neighbours: int | None) -> Category:
    """``neighbours`` is by default ``n^(4 / 5)`` over 2, which grows as density estimates need."""
    points = vectors.astype(np.float64)
    points -= points.mean(axis=0)
    left, spreads, _ = np.linalg.svd(points, full_matrices=False)
    points = left * spreads  # the same distances, in at most n dimensions
    clusters = mean_shift(points, neighbours or max(round(len(points) ** 0.8 / 2), 1))
    iconic = [
        own[np.sum((points[own] - points[own].mean(axis=0)) ** 2, axis=1).argmin()]
        for own in (np.flatnonzero(clusters == cluster) for cluster in range(clusters.max() + 1))
    ]
    return Category(name, members, clusters, members[iconic], _places(points))


def _places(points: Array) -> Array:
    flat = np.pad(points[:, :2], ((0, 0), (0, max(2 - points.shape[1], 0))))
    if len(points) > 5 and flat.any():
        flat = tsne(points, flat, min(15, (len(points) - 1) / 3))
    flat = flat - (flat.min(axis=0) + flat.max(axis=0)) / 2
    return np.asarray(0.5 + flat / np.maximum(np.ptp(flat, axis=0), 1e-12))

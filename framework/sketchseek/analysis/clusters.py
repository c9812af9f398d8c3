"""A category's clusters, iconic sketches and places on a map (Eitz 2012, section 6)."""

from typing import Any

import attrs
import numpy as np

from sketchseek.data.arrays import Array

#: Of a larger category, an evenly spaced sample of this size is clustered and mapped.
MAX_MEMBERS = 200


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


def study(name: str, members: Array, vectors: Array, clusterer: Any, projection: Any) -> Category:
    points = vectors.astype(np.float64)
    points -= points.mean(axis=0)
    left, spreads, _ = np.linalg.svd(points, full_matrices=False)
    points = left * spreads  # the same distances, in at most n dimensions
    _, found, sizes = np.unique(clusterer.fit_predict(points), False, True, True)
    clusters = np.argsort(np.argsort(-sizes, kind="stable"))[found]
    iconic = [
        own[np.sum((points[own] - points[own].mean(axis=0)) ** 2, axis=1).argmin()]
        for own in (np.flatnonzero(clusters == cluster) for cluster in range(clusters.max() + 1))
    ]
    return Category(name, members, clusters, members[iconic], _places(points, projection))


def _places(points: Array, projection: Any) -> Array:
    flat = np.pad(points[:, :2], ((0, 0), (0, max(2 - points.shape[1], 0))))
    if len(points) > 5 and flat.any():
        flat = projection.fit_transform(points)
    flat = flat - (flat.min(axis=0) + flat.max(axis=0)) / 2
    return np.asarray(0.5 + flat / np.maximum(np.ptp(flat, axis=0), 1e-12))

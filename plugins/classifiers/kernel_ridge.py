"""The Gaussian-kernel least-squares classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sketchseek import Array, Positive, batches, component, parallel_map, threads

from .calibrated import LEFT_OUT, CalibratedClassifier, indicators, shuffled
from .least_squares import factorise, inverse_diagonal, lower_triangle, solve

_MOST_AT_ONCE, _FEW = 25_000, 8
# At 0, a category with few examples would seldom be named, and at 1 it would swamp the others.
FEW_SHOT_BOOST = 0.5
_EXAMPLES_A_VALUE, _LONGEST = 4, 2048


@component
class KernelRidge(CalibratedClassifier):
    """Gaussian-kernel ridge regression with calibrated probabilities. It can be taught more later.

    Vectors are standardised and, with examples enough, measured along the directions that tell
    classes apart. Every category weighs the same, however few its examples. Past 25,000
    examples it is the mean of exact fits to equal shards.

    Parameters
    ----------
    gamma : float
        The kernel between two typical vectors is ``exp(−gamma)``.
    alpha : float
        The penalty.
    normalise : bool
        Compare only the vectors' directions, which suits a network's features.
    """

    precisions = (np.float32, np.float64)

    gamma: Positive = 0.8
    alpha: Positive = 0.03
    normalise: bool = False

    def learn(self, X: Array, y: Array) -> None:
        self.origin_, spread = X.mean(axis=0), X.std(axis=0)
        self.spread_ = spread + (0.1 * spread.mean() or 1)
        with threads(1):  # BLAS rounds differently on more
            self.axes_ = self._axes((X - self.origin_) / self.spread_, y)
        self.scale_ = 1.0
        points = self._scaled(X)
        self.scale_ = float(np.sqrt(self.gamma / (points.var(axis=0).sum() or 1)))
        points *= self.scale_
        self._solve(points, y)

    def _axes(self, points: Array, y: Array) -> Array | None:
        is_enough = points.shape[1] <= min(len(points) / _EXAMPLES_A_VALUE, _LONGEST)
        return _discriminant_axes(points, y) if is_enough else None

    def teach(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit again with more examples, of new or known classes."""
        points = np.concatenate([self.points_, self._scaled(self.checked(X))])
        labels = np.concatenate([self.classes_[self.labels_], np.asarray(y)])
        classes, positions = np.unique(labels, return_inverse=True)
        self._solve(points, positions)
        self.classes_ = classes
        return self

    def _scaled(self, X: Array) -> Array:
        def scale(rows: slice) -> Array:
            points = (X[rows] - self.origin_) / self.spread_
            points = points if self.axes_ is None else points @ self.axes_
            if self.normalise:
                points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
            return np.asarray(points * self.scale_)

        return np.concatenate(parallel_map(scale, batches(len(X), 1024)))

    def _solve(self, points: Array, y: Array) -> None:
        order, sizes = shuffled(len(points)), np.bincount(y)
        points, y = np.asarray(points[order], np.float32), y[order]
        self.labels_ = y
        self._keep(points, np.zeros((len(y), len(sizes)), np.float32))
        shards = _shards(y)
        for shard in shards:
            duals, left_out = _fit_exactly(points[shard], y[shard], self.alpha)
            self.duals_[shard] += duals / len(shards)
        self.calibrate(left_out, y[shard][-len(left_out) :])

    def _keep(self, points: Array, duals: Array) -> None:
        self.points_, self.halves_, self.duals_ = points, _halves(points), duals

    def responses(self, X: Array) -> Array:
        return self._at(self._scaled(X))

    def _at(self, points: Array) -> Array:
        def respond(rows: slice) -> Array:
            return np.asarray(_gaussian(points[rows], self.points_, self.halves_) @ self.duals_)

        return np.concatenate(parallel_map(respond, batches(len(points), 256)))


def _shards(y: Array) -> list[Array]:
    """Positions that deal each category out evenly. A small one is shared by several shards."""
    count, sizes = -(-len(y) // _MOST_AT_ONCE), np.bincount(y)
    places = np.empty(len(y), np.int64)
    places[np.argsort(y, kind="stable")] = np.concatenate([np.arange(size) for size in sizes])
    hands = np.clip(sizes // _FEW, 1, count)[y]
    return [np.flatnonzero((places - shard) % hands == 0) for shard in range(count)]


def _fit_exactly(points: Array, y: Array, alpha: float) -> tuple[Array, Array]:
    """The dual weights, and the last examples' responses had each been left out."""
    sizes = np.bincount(y)
    shares = (sizes / np.median(sizes[y])).astype(np.float32)
    targets = indicators(y, len(sizes)) * np.minimum(shares, 1) ** -FEW_SHOT_BOOST
    factor = factorise(gram_of(points), alpha * shares[y])
    duals, count = solve(factor, targets), min(LEFT_OUT, len(y))
    return duals, targets[-count:] - duals[-count:] / inverse_diagonal(factor, count)[:, None]


def _discriminant_axes(points: Array, y: Array) -> Array:
    """Softly whiten the spread within classes, then damp the directions in which they are alike."""
    means = np.array([points[y == label].mean(axis=0) for label in range(y.max() + 1)])
    within, axes = _spectrum(points - means[y])
    whitening = axes / np.sqrt(within + 1)
    between, axes = _spectrum((means - means.mean(axis=0)) @ whitening)
    return np.asarray(whitening @ axes * np.sqrt((between + 0.2) / (between + 3.2)), np.float32)


def _spectrum(centred: Array) -> tuple[Array, Array]:
    """Variances, as multiples of their mean, and their axes."""
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    return np.maximum(variances, 0) / (variances.mean() or 1), axes


def gram_of(points: Array) -> Array:
    """The lower triangle of their kernel matrix."""
    halves = _halves(points)
    return lower_triangle(len(points), lambda a, b: _gaussian(points[a], points[b], halves[b]))


def _halves(points: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", points, points) / 2)


def _gaussian(first: Array, second: Array, halves: Array) -> Array:
    """``exp(−‖a − b‖² / 2)``."""
    exponents = first @ second.T
    exponents -= halves
    exponents -= _halves(first)[:, None]
    return np.asarray(np.exp(np.clip(exponents, -60, 0, exponents), exponents))

"""The Gaussian-kernel least-squares classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sketchseek import Array, InputError, Positive, batches, component, parallel_map

from .calibrated import LEFT_OUT, CalibratedClassifier, indicators, shuffled
from .least_squares import factorise, inverse_diagonal, lower_triangle, solve

MAX_EXAMPLES = 40_000
# At 0, a category with few examples would seldom be named, and at 1 it would swamp the others.
_FEW_SHOT_BOOST = 0.5


@component
class KernelRidge(CalibratedClassifier):
    """Gaussian-kernel ridge regression with calibrated probabilities. It can be taught more later.

    Vectors are standardised. Every category weighs the same, however few its examples.

    Parameters
    ----------
    gamma : float
        The kernel between two typical vectors is ``exp(−gamma)``.
    alpha : float
        The penalty.
    """

    precisions = (np.float32, np.float64)

    gamma: Positive = 0.5
    alpha: Positive = 0.03

    def learn(self, X: Array, y: Array) -> None:
        self.origin_, spread = X.mean(axis=0), X.std(axis=0)
        spread += 0.1 * spread.mean() or 1
        variance = np.sum((X.std(axis=0) / spread) ** 2) or 1
        self.scale_ = (np.sqrt(self.gamma / variance) / spread).astype(np.float32)
        self._solve(self._scaled(X), y)

    def teach(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit again with more examples, of new or known classes."""
        points = np.concatenate([self.points_, self._scaled(self.checked(X))])
        labels = np.concatenate([self.classes_[self.labels_], np.asarray(y)])
        classes, positions = np.unique(labels, return_inverse=True)
        self._solve(points, positions)
        self.classes_ = classes
        return self

    def _scaled(self, X: Array) -> Array:
        return np.asarray((X - self.origin_) * self.scale_)

    def _solve(self, points: Array, y: Array) -> None:
        if len(points) > MAX_EXAMPLES:
            raise InputError(
                f"kernel-ridge takes at most {MAX_EXAMPLES:,} examples, not {len(points):,}; "
                "use the classifier `ridge`"
            )
        order, sizes = shuffled(len(points)), np.bincount(y)
        self.points_, self.labels_ = points, y = points[order].astype(np.float32), y[order]
        self.halves_ = halves = _halves(points)
        shares = (sizes / np.median(sizes[y])).astype(np.float32)
        targets = indicators(y, len(sizes)) * np.minimum(shares, 1) ** -_FEW_SHOT_BOOST
        gram = lower_triangle(len(y), lambda a, b: _gaussian(points[a], points[b], halves[b]))
        factor = factorise(gram, self.alpha * shares[y])
        self.duals_, count = solve(factor, targets), min(LEFT_OUT, len(y))
        errors = self.duals_[-count:] / inverse_diagonal(factor, count)[:, None]
        self.calibrate(targets[-count:] - errors, y[-count:])

    def responses(self, X: Array) -> Array:
        def respond(rows: slice) -> Array:
            return np.asarray(
                _gaussian(self._scaled(X[rows]), self.points_, self.halves_) @ self.duals_
            )

        return np.concatenate(parallel_map(respond, batches(len(X), 256)))


def _halves(points: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", points, points) / 2)


def _gaussian(first: Array, second: Array, halves: Array) -> Array:
    """``exp(−‖a − b‖² / 2)``."""
    exponents = first @ second.T
    exponents -= halves
    exponents -= _halves(first)[:, None]
    return np.asarray(np.exp(np.clip(exponents, -60, 0, exponents), exponents))

"""Kernel ridge regression that keeps a few centres of each class in place of its examples."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils.extmath import randomized_svd

from sketchseek import Array, Count, Positive, component

from .calibrated import indicators
from .kernel_ridge import FEW_SHOT_BOOST, KernelRidge, gram_of
from .least_squares import factorise, solve
lazy from ..features.kmeans import kmeans

_JITTER = 1e-3


@component
class SparseKernelRidge(KernelRidge):
    """Kernel ridge regression whose size does not grow with its data. It can be taught more later.

    It is fitted on every example. The function found is then projected on the span of the kernels
    around k-means centres of each class. Axes and centres are stored in 8 bits.

    Parameters
    ----------
    dimensions : int
        Longer vectors are projected on so many axes. With examples enough, they are those among
        twice as many principal axes that best tell the classes apart.
    kept : int
        About how many centres it has at most. Each class gets an equal share.
    """

    gamma: Positive = 1.2
    alpha: Positive = 0.2
    normalise: bool = True
    dimensions: Count = 512
    kept: Count = 6000

    def _axes(self, points: Array, y: Array) -> Array | None:
        if points.shape[1] <= self.dimensions:
            return None
        count = min(2 * self.dimensions, *points.shape)
        *_, rows = randomized_svd(points, count, n_oversamples=count // 4, n_iter=1, random_state=0)
        axes = rows.T
        if (telling := super()._axes(projected := points @ axes, y)) is not None:
            projected = projected @ telling
            axes = axes @ (telling @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1])
        return _restored(*_rounded(axes[:, : self.dimensions]))

    def _solve(self, points: Array, y: Array) -> None:
        super()._solve(_restored(*_rounded(points)), y)
        self.sizes_ = np.bincount(y)
        self._thin()

    def teach(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit new examples, of new or known classes, beside the answers at its centres."""
        new = self._scaled(self.checked(X))
        classes, positions = np.unique([*self.classes_, *np.asarray(y)], return_inverse=True)
        known, y = np.split(positions, [len(self.classes_)])
        sizes = np.bincount(y, minlength=len(classes))
        sizes[known] += self.sizes_
        shares = np.minimum(sizes / np.median(self.sizes_), 1).astype(np.float32)
        # With these targets and no new examples, the fit would give the same weights again.
        targets = np.zeros((len(self.points_), len(classes)), np.float32)
        targets[:, known] = self._at(self.points_) + self.alpha * self.duals_
        ridges = self.alpha * np.concatenate([np.ones(len(targets)), shares[y]])
        targets = np.vstack([targets, indicators(y, len(classes)) * shares**-FEW_SHOT_BOOST])
        points = _restored(*_rounded(np.vstack([self.points_, new])))
        self._keep(points, solve(factorise(gram_of(points), ridges), targets))
        self.classes_, self.sizes_ = classes, sizes
        self.labels_ = np.concatenate([known[self.labels_], y])
        self._thin()
        return self

    def _thin(self) -> None:
        points, duals = self.points_, self.duals_
        if len(points) > self.kept:
            share = max(self.kept // len(self.sizes_), 1)
            by_class = (points[self.labels_ == label] for label in range(len(self.sizes_)))
            centres = [own if len(own) <= share else kmeans(own, share, 0) for own in by_class]
            self.labels_ = np.repeat(np.arange(len(centres)), list(map(len, centres)))
            points = _restored(*_rounded(np.concatenate(centres, dtype=np.float32)))
            duals = solve(factorise(gram_of(points), _JITTER), self._at(points))
        self._keep(points, duals.astype(np.float16).astype(np.float32))

    def get_state(self) -> dict[str, Any]:
        axes = None if self.axes_ is None else _rounded(self.axes_)
        small = {"axes_": axes, "points_": _rounded(self.points_)}
        return super().get_state() | small | {"duals_": self.duals_.astype(np.float16)}

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state(state)
        self.axes_ = state["axes_"] and _restored(*state["axes_"])
        self._keep(_restored(*state["points_"]), state["duals_"].astype(np.float32))


def _rounded(matrix: Array) -> tuple[Array, Array]:
    """8-bit levels and each column's step. It is a power of 2, so rounding again loses nothing."""
    steps = np.exp2(np.ceil(np.log2(np.abs(matrix).max(axis=0) / 127 + 1e-20)), dtype=np.float32)
    return np.rint(matrix / steps).astype(np.int8), steps


def _restored(levels: Array, steps: Array) -> Array:
    return np.asarray(levels * steps)

"""Partial least squares with deflation, as in the paper."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg

from sketchseek import Array, InputError, component, parallel_map, progress

from .multi_modal import MultiModalHasher
from .sample_space import NEGLIGIBLE, compact_coordinates

_MAX_STEPS = 120
_TOLERANCE = 1e-5


@component
class DeflatedPLS(MultiModalHasher):
    """Partial least squares, then ITQ (Siddiquie 2014, equations 3 to 5).

    Each step finds the unit weights whose scores covary most, summed over all pairs of views, and
    removes each view's own scores from it. For two views this is scikit-learn's ``PLSCanonical``
    without scaling.
    """

    def shared_axes(self, centred: Sequence[Array], count: int) -> list[Array]:
        views = [_View(points, count) for points in parallel_map(compact_coordinates, centred)]
        edges = np.cumsum([view.points.shape[1] for view in views])

        def scores_of(direction: Array) -> list[Array]:
            return list(map(_View.scores, views, np.split(direction, edges[:-1])))

        def cross_covariance_times(direction: Array) -> Array:
            scores = scores_of(direction)
            total = sum(scores)
            return np.concatenate(
                [v.weights(total - own) for v, own in zip(views, scores, strict=True)]
            )

        rng, first = np.random.default_rng(self.random_state), 0.0
        with progress("Partial least squares", count) as advance:
            for _ in range(count):
                start = rng.standard_normal(edges[-1], np.float32)
                covariance, direction = _top_eigenvector(cross_covariance_times, start)
                first, scores = max(first, covariance), scores_of(direction)
                if covariance <= NEGLIGIBLE * first:
                    break
                for view, own in zip(views, scores, strict=True):
                    view.deflate(sum(scores) - own)
                advance()
        if first == 0:
            raise InputError("the views have nothing in common to learn from")
        return [vectors.T @ view.duals() for vectors, view in zip(centred, views, strict=True)]


class _View:
    """One view in sample space. Deflating it only records what to project out of its scores."""

    def __init__(self, points: Array, count: int) -> None:
        self.points, self.done = points, 0
        self.size = float(np.linalg.norm(points))
        self._removed = np.zeros((count, len(points)), np.float32)
        self._duals = np.zeros((count, len(points)), np.float32)
        self._spreads = np.ones(count, np.float32)

    def scores(self, weights: Array) -> Array:
        return self._remaining(self.points @ weights)

    def weights(self, scores: Array) -> Array:
        return np.asarray(self._remaining(scores) @ self.points)

    def deflate(self, other_scores: Array) -> None:
        """Take the unit weights that covary most with the others' scores, and remove theirs."""
        weights = self.weights(other_scores)
        length = np.linalg.norm(weights)
        # A view that has run out while the others go on gives 0 in the remaining components.
        if length > 10 * NEGLIGIBLE * self.size * np.linalg.norm(other_scores):
            dual = self._remaining(other_scores) / length
            scores = self._remaining(self.scores(weights / length))
            # The same scores, from the view before any deflation, so that new vectors can use it.
            overlaps = self._removed @ (self.points @ (weights / length))
            self._duals[self.done] = dual - (overlaps / self._spreads) @ self._duals
            self._spreads[self.done] = np.linalg.norm(scores)
            self._removed[self.done] = scores / self._spreads[self.done]
        self.done += 1

    def duals(self) -> Array:
        """The A for which ``XᵀA`` maps centred vectors X to their scores."""
        return self._duals[: self.done].T

    def _remaining(self, scores: Array) -> Array:
        removed = self._removed[: self.done]
        return np.asarray(scores - (removed @ scores) @ removed)


def _top_eigenvector(times: Callable[[Array], Array], start: Array) -> tuple[float, Array]:
    """Lanczos iteration. ARPACK would do, but restarts where this keeps its whole basis."""
    basis = np.empty((_MAX_STEPS + 1, len(start)), np.float32)
    diagonal, beside = np.zeros(_MAX_STEPS), np.zeros(_MAX_STEPS)
    basis[0] = start / np.linalg.norm(start)
    for size in range(1, _MAX_STEPS + 1):
        vector = times(basis[size - 1])
        diagonal[size - 1] = vector @ basis[size - 1]
        for _ in range(2):
            vector -= (basis[:size] @ vector) @ basis[:size]
        beside[size - 1] = np.linalg.norm(vector)
        exhausted = beside[size - 1] <= NEGLIGIBLE * beside.max() or size == len(start)
        if exhausted or size % 4 == 0:
            values, vectors = linalg.eigh_tridiagonal(
                diagonal[:size], beside[: size - 1], select="i", select_range=(size - 1, size - 1)
            )
            if exhausted or beside[size - 1] * abs(vectors[-1, 0]) < _TOLERANCE * values[0]:
                break
        basis[size] = vector / beside[size - 1]
    return float(values[0]), vectors[:, 0].astype(np.float32) @ basis[:size]

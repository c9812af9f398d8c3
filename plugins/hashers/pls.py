"""Partial least squares with deflation, as in the paper."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg

from sketchseek import Array, InputError, component, parallel_map, progress

from .. import citations
from .multi_modal import MultiModalHasher
from .sample_space import NEGLIGIBLE, compact_coordinates, fewer_rows

_MAX_STEPS = 120
_TOLERANCE = 2e-4


@component
class DeflatedPLS(MultiModalHasher):
    """Partial least squares, then ITQ (Siddiquie 2014, equations 3 to 5).

    Each step finds the unit weights whose scores covary most, summed over all pairs of views, and
    removes each view's own scores from it. For two views this is scikit-learn's ``PLSCanonical``
    without scaling.
    """

    citation = citations.SIDDIQUIE + citations.ITQ

    def shared_axes(self, centred: Sequence[Array], count: int) -> list[Array]:
        centred = fewer_rows(centred)
        views = [_View(points, count) for points in parallel_map(compact_coordinates, centred)]
        edges = np.cumsum([view.points.shape[1] for view in views])

        def scores_of(direction: Array) -> list[Array]:
            return list(map(_View.scores, views, np.split(direction, edges[:-1]), strict=True))

        def cross_covariance_times(direction: Array) -> Array:
            scores = scores_of(direction)
            total = sum(scores)
            return np.concatenate(
                [v.weights(total - own) for v, own in zip(views, scores, strict=True)]
            )

        rng, first = np.random.default_rng(self.random_state), 0.0
        runner_up = np.zeros(edges[-1], np.float32)
        with progress("Partial least squares", count) as advance:
            for _ in range(count):
                # The last step's runner-up is close to this step's winner.
                start = runner_up + 1e-4 * rng.standard_normal(edges[-1], np.float32)
                if len(views) == 2:  # the iteration then alternates views, at half the cost
                    start[edges[0] :] = 0
                covariance, direction, runner_up = _top_eigenvector(cross_covariance_times, start)
                first, scores = max(first, covariance), scores_of(direction)
                if covariance <= NEGLIGIBLE * first:
                    break
                for view, own in zip(views, scores, strict=True):
                    view.deflate(sum(scores) - own)
                advance()
        if first == 0:
            raise InputError("the views have nothing in common to learn from")
        pairs = zip(centred, views, strict=True)
        return parallel_map(lambda pair: (pair[1].duals().T @ pair[0]).T, pairs)


class _View:
    """One view in sample space. Deflating it only records what to project out of its scores."""

    def __init__(self, points: Array, count: int) -> None:
        self.points, self.done = points, 0
        self.size = float(np.linalg.norm(points))
        self._removed = np.zeros((count, len(points)), np.float32)
        self._duals = np.zeros((count, len(points)), np.float32)
        self._spreads = np.ones(count, np.float32)

    def scores(self, weights: Array) -> Array:
        if not weights.any():
            return np.zeros(len(self.points), np.float32)
        return self._remaining(self.points @ weights)

    def weights(self, scores: Array) -> Array:
        if not scores.any():
            return np.zeros(self.points.shape[1], np.float32)
        return np.asarray(self._remaining(scores) @ self.points)

    def deflate(self, other_scores: Array) -> None:
        """Take the unit weights that covary most with the others' scores, and remove theirs."""
        weights = self.weights(other_scores)
        length = np.linalg.norm(weights)
        # A view that has run out while the others go on gives 0 in the remaining components.
        if length > 10 * NEGLIGIBLE * self.size * np.linalg.norm(other_scores):
            dual = self._remaining(other_scores) / length
            whole = self.points @ (weights / length)
            scores = self._remaining(self._remaining(whole))
            # The same scores, from the view before any deflation, so that new vectors can use it.
            overlaps = self._removed @ whole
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


def _top_eigenvector(times: Callable[[Array], Array], start: Array) -> tuple[float, Array, Array]:
    """The top eigenvalue and eigenvector by Lanczos iteration, and a guess at the next vector."""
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
        if exhausted or (size > 6 and size % 2 == 0):
            values, vectors = linalg.eigh_tridiagonal(
                diagonal[:size],
                beside[: size - 1],
                select="i",
                select_range=(max(size - 2, 0), size - 1),
            )
            if exhausted or beside[size - 1] * abs(vectors[-1, -1]) < _TOLERANCE * values[-1]:
                break
        basis[size] = vector / beside[size - 1]
    found = vectors.T.astype(np.float32) @ basis[:size]
    return float(values[-1]), found[-1], found[0]

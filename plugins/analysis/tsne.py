"""Exact t-SNE (van der Maaten and Hinton 2008) for a few hundred points.

At this size scikit-learn's spends its time in Python, which one map for each category multiplies.
"""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr

from sketchseek import Array, Component, Positive, component, kernel

_STEPS, _EXAGGERATED, _EXAGGERATION, _RATE = 600, 200, 12, 50


@component
class ExactTSNE(Component):
    """Places points in a plane so that neighbours stay near, starting from principal components."""

    perplexity: Positive = 15.0

    def fit_transform(self, X: Array, y: None = None) -> Array:
        """``(n, 2)`` places."""
        self.check_params()
        left, spreads, _ = np.linalg.svd(X - np.mean(X, axis=0), full_matrices=False)
        start = (left * spreads)[:, :2]
        places = np.zeros((2, len(X)))
        places[: start.shape[1]] = start.T / start.std() * 1e-4
        _descend(affinities(X, min(self.perplexity, (len(X) - 1) / 3)), places)
        return places.T


def affinities(points: Array, perplexity: float) -> Array:
    """The joint probabilities, with each point's Gaussian found by bisection."""
    squares = cdist(points, points, "sqeuclidean")
    squares /= squares.mean()
    np.fill_diagonal(squares, np.inf)
    squares -= squares.min(axis=1, keepdims=True)
    log_precisions = np.zeros((len(points), 1))
    for step in 8 / 2 ** np.arange(14):
        shares = np.exp(-np.minimum(squares * np.exp(log_precisions), 60))
        shares /= shares.sum(axis=1, keepdims=True)
        entropies = entr(shares).sum(axis=1, keepdims=True)
        log_precisions += np.where(entropies > np.log(perplexity), step, -step)
    return np.asarray((shares + shares.T) / (2 * len(points)))


@kernel
def _descend(joint: Array, places: Array) -> None:
    count, xs, ys = len(joint), places[0], places[1]
    pull, push = np.empty((2, count)), np.empty((2, count))
    velocity, gains = np.zeros((2, count)), np.ones((2, count))
    for step in range(_STEPS):
        if step == _EXAGGERATED:
            velocity[:], gains[:] = 0, 1
        total = -1.0 * count  # each point's likeness to itself is added below
        for i in range(count):
            pull_x = pull_y = push_x = push_y = 0.0
            for j in range(count):
                dx, dy = xs[i] - xs[j], ys[i] - ys[j]
                likeness = 1 / (1 + dx * dx + dy * dy)
                total += likeness
                pull_x += joint[i, j] * likeness * dx
                pull_y += joint[i, j] * likeness * dy
                push_x += likeness * likeness * dx
                push_y += likeness * likeness * dy
            pull[0, i], pull[1, i], push[0, i], push[1, i] = pull_x, pull_y, push_x, push_y
        factor, momentum = (_EXAGGERATION, 0.5) if step < _EXAGGERATED else (1, 0.8)
        for axis in range(2):
            for i in range(count):
                slope = 4 * (factor * pull[axis, i] - push[axis, i] / total)
                gain = gains[axis, i]
                gains[axis, i] = (
                    gain + 0.2 if slope * velocity[axis, i] < 0 else max(0.8 * gain, 0.01)
                )
                velocity[axis, i] = momentum * velocity[axis, i] - _RATE * gains[axis, i] * slope
                places[axis, i] += velocity[axis, i]

"""The linear least-squares classifier."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sketchseek import Array, Positive, batches, component, parallel_map

from .calibrated import LEFT_OUT, CalibratedClassifier, indicators, shuffled
from .least_squares import factorise, forward, inverse_diagonal, lower_triangle, solve

_ROWS_AT_ONCE = 4096


@component
class Ridge(CalibratedClassifier):
    """Ridge regression onto class indicators, with calibrated probabilities.

    It has one linear system for all classes, of the size of the examples or of their length,
    whichever is less. Weights are kept to half precision.

    Parameters
    ----------
    alpha : float
        The penalty, in units of the total variance of the training vectors.
    """

    precisions = (np.float32, np.float16, np.float64)

    alpha: Positive = 0.3

    def learn(self, X: Array, y: Array) -> None:
        parts = batches(len(X), 256)
        origin = sum(parallel_map(lambda p: X[p].astype(np.float32).sum(0, np.float64), parts))
        self.origin_ = np.asarray(origin / len(X), np.float32)
        order, classes = shuffled(len(X)), len(self.classes_)
        self.priors_ = (np.bincount(y, minlength=classes) / len(y)).astype(np.float32)
        targets = indicators(y[order], classes) - self.priors_
        fit = self._fit_dual if len(X) <= X.shape[1] else self._fit_primal
        weights, errors, freedom = fit(X, order, targets, count := min(LEFT_OUT, len(X)))
        # Leaving an example out multiplies its error by 1 / (1 − its leverage).
        errors = errors / np.maximum(freedom - 1 / len(X), 1e-6)[:, None]
        self.calibrate(targets[-count:] + self.priors_ - errors, y[order[-count:]])
        self.scale_ = float(np.abs(weights).max() or 1)
        self.weights_ = (weights / self.scale_).astype(np.float16).astype(np.float32)

    def _centred(self, X: Array, rows: Array) -> Array:
        out = np.empty((len(rows), X.shape[1]), np.float32)
        parallel_map(
            lambda p: np.subtract(X[rows[p]], self.origin_, out[p]), batches(len(rows), 64)
        )
        return out

    def _fit_dual(self, X: Array, order: Array, targets: Array, count: int) -> tuple[Array, ...]:
        """The weights, and for the last ``count`` examples their errors and 1 − their leverage."""
        points = self._centred(X, order)
        gram = lower_triangle(len(X), lambda rows, columns: points[rows] @ points[columns].T)
        ridge = self.alpha * float(gram.diagonal().mean() or 1)
        duals = solve(factor := factorise(gram, ridge), targets)
        weights = np.vstack(
            parallel_map(lambda p: points[:, p].T @ duals, batches(X.shape[1], 1024))
        )
        return weights, ridge * duals[-count:], ridge * inverse_diagonal(factor, count)

    def _fit_primal(self, X: Array, order: Array, targets: Array, count: int) -> tuple[Array, ...]:
        length = X.shape[1]
        scatter, pull = (
            np.zeros((length, length), np.float32),
            np.zeros((length, targets.shape[1]), np.float32),
        )

        def add(part: slice) -> None:
            points = self._centred(X, order[part])
            lower_triangle(length, lambda a, b: points[:, a].T @ points[:, b], scatter)
            parallel_map(
                lambda p: np.add(pull[p], points[:, p].T @ targets[part], pull[p]),
                batches(length, 1024),
            )

        for part in batches(len(X), _ROWS_AT_ONCE):
            add(part)
        factor = factorise(scatter, self.alpha * float(scatter.trace() / len(X) or 1))
        weights, last = solve(factor, pull), self._centred(X, order[-count:])
        [errors] = parallel_map(lambda points: targets[-count:] - points @ weights, [last])
        return weights, errors, 1 - np.sum(forward(factor, last.T) ** 2, axis=0)

    def responses(self, X: Array) -> Array:
        products = parallel_map(
            lambda p: (X[p] - self.origin_) @ self.weights_, batches(len(X), 256)
        )
        return np.asarray(np.concatenate(products) * self.scale_ + self.priors_)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"weights_": self.weights_.astype(np.float16)}

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state({**state, "weights_": state["weights_"].astype(np.float32)})

"""The linear least-squares classifier."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sketchseek import Array, Count, Positive, batches, component, parallel_map, progress

from ..half import narrowed, widened
from .calibrated import LEFT_OUT, CalibratedClassifier, indicators, shuffled
from .least_squares import factorise, lower_triangle, solve

_ROWS_AT_ONCE = 4096
# From centred targets to the fitted responses, and to a function that gives the weights.
type _Solver = Callable[[Array], tuple[Array, Callable[[], Array]]]


@component
class Ridge(CalibratedClassifier):
    """Ridge regression onto class indicators, with calibrated probabilities.

    It has one linear system for all classes, of the size of the examples or of their length,
    whichever is less. Weights are kept to half precision.

    Parameters
    ----------
    alpha : float
        The penalty, in units of the total variance of the training vectors.
    hinge : bool
        Forgive a response that is past its target: above 1 for the class, or below 0 for another.
        That is the loss of a linear L2-SVM, approached by moving the targets and solving again.
    rounds : int
        Of that, first with some examples left out to calibrate on, and then with all.
    """

    precisions = (np.float32, np.float16, np.float64)

    alpha: Positive = 0.3
    hinge: bool = True
    rounds: Count = 12

    def fit(self, X: ArrayLike, y: ArrayLike, left_out: Array | None = None) -> Self:
        """``left_out`` has the positions of the examples to calibrate on. By default, an eighth."""
        self._left_out = left_out
        return super().fit(X, y)

    def learn(self, X: Array, y: Array) -> None:
        parts = batches(len(X), 256)
        origin = sum(parallel_map(lambda p: widened(X[p]).sum(0, np.float64), parts))
        self.origin_ = np.asarray(origin / len(X), np.float32)
        solver = self._dual(X) if len(X) <= X.shape[1] else self._primal(X)
        wanted = indicators(y, len(self.classes_))
        left_out = shuffled(len(y))[: min(LEFT_OUT, len(y) // 8 + 1)]
        left_out = left_out if self._left_out is None else self._left_out
        responses = wanted.copy()
        responses[left_out] = wanted.mean(axis=0)
        with progress("Moving the targets", 2 * self.rounds) as advance:
            responses, _ = self._settle(solver, wanted, responses, left_out, advance)
            self.calibrate(responses[left_out], y[left_out])
            _, get_weights = self._settle(solver, wanted, responses, left_out[:0], advance)
        weights = get_weights()
        self.scale_ = float(np.abs(weights).max() or 1)
        self.weights_ = widened(narrowed(weights / np.float32(self.scale_)))

    def _settle(
        self,
        solver: _Solver,
        wanted: Array,
        responses: Array,
        left_out: Array,
        advance: Callable[[], None],
    ) -> tuple[Array, Callable[[], Array]]:
        """With Nesterov's momentum. An example whose target is its own response has no say."""
        before = None
        for number in range(self.rounds):
            forgiven = np.where(wanted, np.maximum(responses, 1), np.minimum(responses, 0))
            nearest = forgiven if self.hinge else wanted.copy()
            nearest[left_out] = responses[left_out]
            change = 0 if before is None else nearest - before
            targets, before = nearest + np.float32(number / (number + 3)) * change, nearest
            self.priors_: Array = targets.mean(axis=0, dtype=np.float64).astype(np.float32)
            responses, get_weights = solver(targets - self.priors_)
            responses += self.priors_
            advance()
        return responses, get_weights

    def _centred(self, rows: Array) -> Array:
        out = np.empty(rows.shape, np.float32)
        parts = batches(len(rows), 64)
        parallel_map(lambda p: np.subtract(widened(rows[p]), self.origin_, out[p]), parts)
        return out

    def _dual(self, X: Array) -> _Solver:
        points = self._centred(X)
        gram = lower_triangle(len(X), lambda rows, columns: points[rows] @ points[columns].T)
        ridge = self.alpha * float(gram.diagonal().mean() or 1)
        factor = factorise(gram, ridge)

        def solver(targets: Array) -> tuple[Array, Callable[[], Array]]:
            duals = solve(factor, targets)
            return targets - ridge * duals, lambda: self._pull(X, duals)

        return solver

    def _primal(self, X: Array) -> _Solver:
        """Only a part of the examples is ever in memory as float32."""
        length, parts = X.shape[1], batches(len(X), _ROWS_AT_ONCE)
        scatter = np.zeros((length, length), np.float32)

        def add(points: Array) -> None:
            lower_triangle(length, lambda a, b: points[:, a].T @ points[:, b], scatter)

        with progress("Summing the scatter matrix", len(parts)) as advance:
            for part in parts:
                add(self._centred(X[part]))
                advance()
        factor = factorise(scatter, self.alpha * float(scatter.trace() / len(X) or 1))

        def solver(targets: Array) -> tuple[Array, Callable[[], Array]]:
            pulls = (self._pull(X[part], targets[part]) for part in parts)
            weights = solve(factor, sum(pulls, np.zeros((1, 1), np.float32)))
            return self._times(X, weights), lambda: weights

        return solver

    def _times(self, X: Array, weights: Array) -> Array:
        parts = batches(len(X), 256)
        return np.vstack(parallel_map(lambda p: (widened(X[p]) - self.origin_) @ weights, parts))

    def _pull(self, X: Array, values: Array) -> Array:
        """``(X − origin)ᵀ values``."""

        def pull(columns: slice) -> Array:
            return np.asarray((widened(X[:, columns]) - self.origin_[columns]).T @ values, "f4")

        return np.vstack(parallel_map(pull, batches(X.shape[1], 512)))

    def responses(self, X: Array) -> Array:
        return np.asarray(self._times(X, self.weights_) * self.scale_ + self.priors_)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"weights_": narrowed(self.weights_)}

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state({**state, "weights_": widened(state["weights_"])})

"""Two small regressions that several steps calibrate themselves with."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import expit

from sketchseek import Array

RIDGES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)


def fit_logistic(features: Array, truths: Array, start: ArrayLike, pull: float = 0.1) -> Array:
    """Logistic weights, then the intercept, drawn towards ``start`` with the strength ``pull``.

    Unlike scikit-learn's, it has an answer when the examples are few, none, or all of one class.
    """
    design, anchor = np.column_stack([features, np.ones(len(features))]), np.asarray(start, float)
    # This bound on the curvature makes each step safe.
    bound = np.linalg.inv(design.T @ design / 4 + pull * np.eye(len(anchor)))
    weights = anchor.copy()
    for _ in range(300):
        weights -= bound @ (
            design.T @ (expit(design @ weights) - truths) + pull * (weights - anchor)
        )
    return weights


def fit_kernel_ridge(kernel: Array, targets: Array) -> tuple[Array, Array]:
    """The dual weights and leave-one-out errors, for the ridge with the least such error.

    The kernel should have a diagonal of 1, and the targets a mean of 0.
    """
    spectrum, basis = np.linalg.eigh(kernel)
    projected = basis.T @ targets

    def solve(ridge: float) -> tuple[Array, Array]:
        inverse = 1 / (spectrum + ridge)
        duals = basis @ (inverse[:, None] * projected)
        return duals, duals / (basis**2 @ inverse)[:, None]

    return min(map(solve, RIDGES), key=lambda solved: float(np.sum(solved[1] ** 2)))

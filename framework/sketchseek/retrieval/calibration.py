"""Turn scores into probabilities."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from sketchseek.data.arrays import Array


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

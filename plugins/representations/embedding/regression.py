"""The calibrator's regressions, and a hidden layer that corrects one where it is in doubt."""

import numpy as np

from sketchseek import Array

from .nouns import log_sum_exp, sigmoid

# Under this logit the regression stands alone, which spares nearly all boxes the hidden layer.
_HOPELESS = -7.0
_UNITS, _STEPS, _BATCH, _RATE, _DECAY = 48, 600, 1024, 0.01, 3e-3


def logistic(signs: Array, truths: Array, weights: Array) -> Array:
    """The coefficients, and then the intercept."""
    from sklearn.linear_model import LogisticRegression

    mean, spread = signs.mean(axis=0, dtype=float), signs.std(axis=0, dtype=float) + 1e-6
    fitted = LogisticRegression(solver="newton-cholesky").fit(
        (signs - mean) / spread, truths, weights
    )
    slopes = fitted.coef_[0] / spread
    return np.append(slopes, fitted.intercept_ - slopes @ mean).astype(np.float32)


def choosing(signs: Array, right: Array) -> Array:
    """Coefficients whose softmax picks the right one of each row of ``(rows, choices, signs)``."""
    from scipy.optimize import minimize

    signs = signs - signs[np.arange(len(signs)), right][:, None]

    def loss(weights: Array) -> tuple[float, Array]:
        totals = log_sum_exp(logits := signs @ weights)
        slope = np.einsum("rc,rcs->s", np.exp(logits - totals[:, None]), signs)
        return totals.sum() + weights @ weights, slope + 2 * weights

    return np.asarray(minimize(loss, np.zeros(signs.shape[-1]), jac=True).x)


def linear(weights: Array, signs: Array) -> Array:
    flat = signs.reshape(-1, signs.shape[-1]) @ weights[:-1] + weights[-1]
    return np.asarray(flat.reshape(signs.shape[:-1] + weights.shape[1:]))


def correction(regression: Array, signs: Array, truths: Array, weights: Array) -> Array:
    """A column for each rectified unit: its coefficients, its intercept and its output weight.

    It is learned by Adam (Kingma and Ba 2015), from a correction of nothing.
    """
    rng, logits = np.random.default_rng(0), linear(regression, signs)
    kept = (logits > _HOPELESS) | truths
    signs, logits, truths, weights = signs[kept], logits[kept], truths[kept], weights[kept]
    mean, spread = signs.mean(axis=0), signs.std(axis=0) + 1e-3
    inputs = np.column_stack([(signs - mean) / spread, np.ones(len(signs), np.float32)])
    shares = (weights / weights[truths].sum() * len(signs) / _BATCH).astype(np.float32)
    layer = np.zeros((inputs.shape[1] + 1, _UNITS), np.float32)
    layer[:-1] = rng.normal(0, inputs.shape[1] ** -0.5, layer[:-1].shape)
    momentum, power = np.zeros((2, *layer.shape), np.float32)
    for step in range(1, _STEPS + 1):
        rows = rng.integers(len(inputs), size=_BATCH)
        hidden = np.maximum(inputs[rows] @ layer[:-1], 0)
        errors = (sigmoid(logits[rows] + hidden @ layer[-1]) - truths[rows]) * shares[rows]
        inner = inputs[rows].T @ (np.outer(errors, layer[-1]) * (hidden > 0))
        gradient = np.vstack([inner, errors @ hidden]) + _DECAY * layer
        momentum += 0.1 * (gradient - momentum)
        power += 0.01 * (gradient**2 - power)
        layer -= _RATE * (1 - step / _STEPS) * momentum / (np.sqrt(power / (1 - 0.99**step)) + 1e-8)
    layer[:-2] /= spread[:, None]
    layer[-2] -= mean @ layer[:-2]
    return layer


def corrected(regression: Array, layer: Array, signs: Array) -> Array:
    logits = linear(regression, signs)
    doubtful = logits > _HOPELESS
    logits[doubtful] += np.maximum(linear(layer[:-1], signs[doubtful]), 0) @ layer[-1]
    return logits

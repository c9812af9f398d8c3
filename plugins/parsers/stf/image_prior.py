"""The image-level prior: which classes a whole photo holds, from its bag of textons."""

from typing import Self

import attrs
import numpy as np
from scipy.special import expit

from sketchseek import Array

from ...calibration import fit_logistic

_RIDGES = np.logspace(-3, 1, 9)


@attrs.frozen(eq=False)
class ImagePrior:
    """Kernel ridge regression on square-rooted bags, scaled to probabilities.

    Shotton et al. use an SVM with a pyramid match kernel. Ridge regression has exact leave-one-out
    answers, which choose its strength, calibrate it, and stand in for it on the training photos.
    """

    scales: Array
    weights: Array
    offsets: Array

    @classmethod
    def fit(cls, bags: Array, holds: Array) -> tuple[Self, Array]:
        """The prior, and its leave-one-out probabilities for the ``(n, classes)`` truths."""
        roots = np.sqrt(bags)
        # Halfway to standardising, so that rare, telling textons count without drowning the rest.
        scales = (roots.std(axis=0) + np.float32(1e-3)) ** np.float32(-0.5)
        mean = roots.mean(axis=0) * scales
        features, targets = roots * scales - mean, holds - holds.mean(axis=0)
        spectrum, basis = np.linalg.eigh((features @ features.T).astype(np.float64))
        spectrum = np.maximum(spectrum, 0)

        def solve(ridge: float) -> tuple[Array, Array]:
            inverse = 1 / (spectrum + ridge * spectrum.mean() + 1e-9)
            duals = basis @ (inverse[:, None] * (basis.T @ targets))
            leverage = basis**2 @ (spectrum * inverse) + 1 / len(bags)
            residuals = targets - basis @ (spectrum[:, None] * (basis.T @ duals))
            return duals, targets - residuals / np.maximum(1 - leverage, 1e-6)[:, None]

        duals, held_out = min(map(solve, _RIDGES), key=lambda s: np.sum((s[1] - targets) ** 2))
        pairs = zip(held_out.T, holds.T, strict=True)
        slopes, offsets = np.transpose([fit_logistic(x[:, None], y, [4, -2]) for x, y in pairs])
        weights = (features.T @ (duals * slopes)).astype(np.float32)
        return cls(scales, weights, offsets - mean @ weights), expit(held_out * slopes + offsets)

    def predict(self, bag: Array) -> Array:
        return np.asarray(expit((np.sqrt(bag) * self.scales) @ self.weights + self.offsets))

"""The image-level prior: which classes a whole photo holds, and roughly where."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from sketchseek import Array, coverage, parallel_map

from ...regression import fit_kernel_ridge
from ...stored import Stored

_SIDE = 5
_MAX_EXAMPLES = 2000
# Of the texton bags in the kernel, where there are gradient histograms beside them.
_SHARES = (0.35, 0.7)


@attrs.frozen(eq=False)
class ImagePrior(Stored):
    """Gaussian-kernel ridge regression from a photo's histograms to its coarse class maps.

    Shotton et al. use an SVM. Ridge regression has exact leave-one-out answers, which choose its
    settings and stand in for it on the training photos. An answer is ``(classes, 26)``: whether the
    photo holds each class, and then its share of each cell of a 5 × 5 grid.
    """

    stored = ("mean", "scales", "examples", "norms", "duals", "average")

    mean: Array
    scales: Array
    examples: Array
    norms: Array
    duals: Array
    average: Array

    @classmethod
    def fit(
        cls, histograms: Sequence[Sequence[Array]], labels: Array, classes: int
    ) -> tuple[Self, Array]:
        """The prior, and a held-out answer for each photo, which has one or two histograms."""
        every = -(-len(labels) // _MAX_EXAMPLES)
        truths = np.array(parallel_map(lambda one: _truth(one, classes), labels[::every]))
        average = truths.mean(axis=0)
        targets = (truths - average).reshape(len(truths), -1)
        groups = [np.sqrt(group) for group in zip(*histograms[::every], strict=True)]
        mean = np.concatenate([group.mean(axis=0) for group in groups])
        # Halfway to standardising, so that rare, telling bins count without drowning the rest.
        spreads = [group.std(axis=0) + np.float32(1e-3) for group in groups]

        def attempt(share: float) -> tuple[float, Self, Array]:
            parts = zip(spreads, (share, 1 - share), strict=False)
            scales = np.concatenate([np.sqrt(part / (2 * s * s.sum())) for s, part in parts])
            examples = (np.hstack(groups) - mean) * scales
            norms = np.einsum("ij,ij->i", examples, examples)
            kernel = np.exp(2 * examples @ examples.T - norms - norms[:, None])
            duals, errors = fit_kernel_ridge(kernel, targets)
            held_out = truths - errors.reshape(truths.shape)
            return (
                float(np.sum(errors**2)),
                cls(mean, scales, examples, norms, duals, average),
                held_out,
            )

        shares = _SHARES if len(groups) > 1 else (1.0,)
        attempts: list[tuple[float, Self, Array]] = [attempt(share) for share in shares]
        _, prior, held_out = min(attempts, key=lambda found: found[0])
        answers = [
            prior.predict(own) if index % every else held_out[index // every]
            for index, own in enumerate(histograms)
        ]
        return prior, np.array(answers)

    def predict(self, histograms: Sequence[Array]) -> Array:
        point = (np.sqrt(np.concatenate(histograms)) - self.mean) * self.scales
        likeness = np.exp(2 * (self.examples @ point) - self.norms - point @ point)
        return np.asarray((likeness @ self.duals).reshape(self.average.shape) + self.average)


def log_priors(answer: Array, cells: int) -> tuple[Array, Array]:
    """The logs of an answer's two parts, as ``(classes, 1, 1)`` and ``(classes, cells, cells)``."""
    positions = np.clip((np.arange(cells) + 0.5) * _SIDE / cells - 0.5, 0, _SIDE - 1)
    tents = np.maximum(1 - np.abs(positions[:, None] - np.arange(_SIDE)), 0).astype(np.float32)
    shares = tents @ answer[:, 1:].reshape(-1, _SIDE, _SIDE) @ tents.T
    # The floors are about the regression's own error.
    return np.log(np.maximum(answer[:, :1, None], 0) + 0.05), np.log(np.maximum(shares, 0) + 0.03)


def _truth(labels: Array, classes: int) -> Array:
    shares = coverage(labels == np.arange(classes)[:, None, None], _SIDE).reshape(classes, -1)
    return np.column_stack([shares.any(axis=1), shares])

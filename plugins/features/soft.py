"""Kernel codebook coding."""

import numpy as np

from sketchseek import Array, Positive, component, kernel

from ..numerics import softmax_in_place
from .codebook import Codebook


@component
class SoftQuantizer(Codebook):
    """Each descriptor shares its vote among nearby words (Eitz 2012, equation 2).

    ``h = mean_i q(d_i) / ‖q(d_i)‖₁``, where ``q(d)_j = exp(−‖d − μ_j‖² / 2σ²)``.
    """

    sigma: Positive = 0.1

    def _vote(self, products: Array, halves: Array, cells: Array, counts: Array) -> None:
        _share_votes(products, halves, np.float32(self.sigma**-2), cells, counts)


@kernel
def _share_votes(
    products: Array, halves: Array, sharpness: np.float32, cells: Array, counts: Array
) -> None:
    for index in range(len(products)):
        row, histogram = products[index], counts[cells[index]]
        for word in range(len(row)):
            row[word] -= halves[word]
        softmax_in_place(row, sharpness)
        for word in range(len(row)):
            histogram[word] += row[word]

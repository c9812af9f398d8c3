"""A spatial pyramid of visual words."""

from typing import Annotated

import numpy as np

from sketchseek import Array, InputError, Range, component

from .. import citations
from .soft import SoftQuantizer


@component
class SpatialPyramid(SoftQuantizer):
    """Soft histograms in 1, 4, 16, ... cells (Lazebnik, Schmid and Ponce 2006; Eitz 2012, 9.1).

    Level 0 has the weight ``2^−levels`` and level l has ``2^(l − levels − 1)``, so the whole
    vector sums to 1.
    """

    citation = citations.SPATIAL_PYRAMID

    levels: Annotated[int, Range(0, 4)] = 2

    def _cells(self, shape: tuple[int, ...]) -> tuple[Array, int]:
        if len(shape) != 2:
            raise InputError("a pyramid needs descriptors on a grid: (n, rows, columns, d)")
        side = 2**self.levels
        rows, columns = ((2 * np.arange(size) + 1) * side // (2 * size) for size in shape)
        return (rows[:, None] * side + columns).ravel(), side * side

    def _pooled(self, histograms: Array) -> Array:
        count, parts = len(histograms), []
        for level in range(self.levels + 1):
            side, merged = 2**level, 2 ** (self.levels - level)
            cells = histograms.reshape(count, side, merged, side, merged, -1).sum(axis=(2, 4))
            parts.append(cells.reshape(count, -1) / 2 ** (self.levels + 1 - max(level, 1)))
        return np.hstack(parts)

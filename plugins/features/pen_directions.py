"""Where the pen moved in which direction."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from sketchseek import Array, Range, StrokeFeaturizer, component

# The path is sampled so many times for each cell that it crosses.
_SAMPLES_A_CELL = 4


@component
class PenDirections(StrokeFeaturizer):
    """Histograms of the pen's direction of travel on a grid, on the paper and in the air.

    Each piece of the path adds its length to the nearest cells and directions, shared linearly.
    The vector holds the square roots of those sums, and has unit length unless it is a dot's.

    Parameters
    ----------
    grid : int
        Cells per side.
    directions : int
        Around the whole circle, so a line differs from the same line drawn backwards.
    air : float
        The weight of the moves between strokes, which have histograms of their own.
    """

    grid: Annotated[int, Range(2, 64)] = 6
    directions: Annotated[int, Range(2, 32)] = 8
    air: Annotated[float, Range(0)] = 0.25

    def transform(self, X: Sequence[Sequence[Array]]) -> Array:
        """Vectors that unfold to ``(paper or air, direction, row, column)``."""
        sums = np.array([self._histograms(strokes).ravel() for strokes in X], np.float32)
        return np.asarray(np.sqrt(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-12)))

    def _histograms(self, strokes: Sequence[Array]) -> Array:
        points = (np.concatenate(strokes) + 0.5) * (self.grid - 1)
        moves = np.diff(points, axis=0)
        in_air = np.zeros(len(points), np.bool_)
        in_air[np.cumsum(list(map(len, strokes))) - 1] = True
        lengths = np.hypot(*moves.T)
        counts = np.ceil(lengths * _SAMPLES_A_CELL).astype(int)
        move = np.repeat(np.arange(len(moves)), counts)
        along = (np.arange(len(move)) - (np.cumsum(counts) - counts)[move] + 0.5) / counts[move]
        x, y = (points[move] + along[:, None] * moves[move]).T
        turn = np.arctan2(moves[move, 1], moves[move, 0]) / (2 * np.pi) * self.directions
        half, cells = self.directions / 2, np.arange(self.grid)
        headings = _tent((turn[:, None] - np.arange(self.directions) + half) % (2 * half) - half)
        weights = np.where(in_air[move, None], (0, self.air), (1, 0))
        weights = weights * (lengths[move] / counts[move])[:, None]
        shares = weights, headings, _tent(y[:, None] - cells), _tent(x[:, None] - cells)
        return np.asarray(np.einsum("np,nd,nr,nc->pdrc", *shares))


def _tent(distances: Array) -> Array:
    return np.asarray(np.maximum(1 - np.abs(distances), 0))

"""A whole photo's edge orientations, which tests on pairs of pixels are poor at seeing."""

import numpy as np
from PIL import Image

from sketchseek import Array, kernel

_GRID, _ORIENTATIONS, _TILE = 5, 8, 5
# Grey levels for each pixel. Tiles flatter than this stay faint when contrast is evened out.
_FLAT = 4.0
_BORDERS = tuple(np.tan(np.pi * (np.arange(_ORIENTATIONS // 2) + 0.5) / _ORIENTATIONS).tolist())


def gradient_histograms(picture: Array) -> Array:
    """Contrast-normalised gradient energy by scale, cell of a 5 × 5 grid, and orientation."""
    grey = Image.fromarray(picture).convert("L")
    return np.concatenate([_histogram(np.asarray(grey.reduce(n), np.float32)) for n in (1, 2, 4)])


@kernel
def _histogram(grey: Array) -> Array:
    size = len(grey)
    tiles = (size + _TILE - 1) // _TILE
    by_tile = np.zeros((tiles, tiles, _ORIENTATIONS), np.float32)
    for y in range(1, size - 1):
        for x in range(1, size - 1):
            dx, dy = grey[y, x + 1] - grey[y, x - 1], grey[y + 1, x] - grey[y - 1, x]
            steps = 0
            for border in _BORDERS:
                steps += abs(dy) > border * abs(dx)
            orientation = (-steps if dx * dy < 0 else steps) % _ORIENTATIONS
            by_tile[y // _TILE, x // _TILE, orientation] += np.sqrt(dx * dx + dy * dy) / 2
    histogram = np.zeros((_GRID, _GRID, _ORIENTATIONS), np.float32)
    for y in range(tiles):
        for x in range(tiles):
            contrast = _FLAT * _TILE**2
            for orientation in range(_ORIENTATIONS):
                contrast += by_tile[y, x, orientation]
            for orientation in range(_ORIENTATIONS):
                share = by_tile[y, x, orientation] / (contrast * tiles**2)
                histogram[y * _GRID // tiles, x * _GRID // tiles, orientation] += share
    return histogram.reshape(-1)

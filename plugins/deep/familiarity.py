"""Tell whether a patch looks like anything that a head was trained on. This imports no torch."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from sketchseek import Array, parallel_map

from ..features.kmeans import kmeans
from ..stored import Stored

_PROTOTYPES, _PATCHES = 768, 120_000
# Trust rises from none to full between these quantiles of held-out training patches.
_QUANTILES = (0.002, 0.03)


@attrs.frozen(eq=False)
class Familiarity(Stored):
    """By the cosine to the nearest prototype of training patches, and of whole training photos."""

    stored = ("origin", "prototypes", "levels")

    origin: Array
    prototypes: Array
    levels: Array

    @classmethod
    def fit(cls, grids: Sequence[Array], seed: int) -> Self:
        """``grids`` are ``(rows, columns, channels)``."""
        rng, every = np.random.default_rng(seed), 5 if len(grids) >= 10 else 2
        shown = [grid for number, grid in enumerate(grids) if number % every]
        flat = (grid.reshape(-1, grid.shape[-1]) for grid in shown)
        points = np.concatenate(
            [rng.permutation(own)[: _PATCHES // len(shown) + 1] for own in flat], dtype=np.float32
        )
        origin = points.mean(axis=0)
        prototypes = _unit(
            kmeans(_unit(points - origin), min(_PROTOTYPES, len(points) // 8 + 1), seed)
        )
        fitted = cls(origin, prototypes.astype(np.float16), np.zeros(2))
        held_out = parallel_map(fitted.likeness, grids[::every])
        return attrs.evolve(fitted, levels=np.quantile(held_out, _QUANTILES))

    def likeness(self, grid: Array) -> Array:
        """Each patch's own, mixed with the photo's, since a wall alone looks much like a sky."""
        patches = _unit(grid.reshape(-1, grid.shape[-1]) - self.origin)
        own = (patches @ self.prototypes.T.astype(np.float32)).max(axis=1).reshape(grid.shape[:2])
        return np.asarray((own + own.mean()) / 2)

    def trust(self, grid: Array) -> Array:
        low, high = self.levels
        return np.asarray(np.clip((self.likeness(grid) - low) / max(high - low, 1e-6), 0, 1))


def _unit(points: Array) -> Array:
    return np.asarray(points / (np.linalg.norm(points, axis=1, keepdims=True) + np.float32(1e-12)))

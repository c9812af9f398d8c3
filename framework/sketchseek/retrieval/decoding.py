"""Read from a photo's code alone how likely it is to hold what a text names.

A generated layout is empty around its boxes, so its own code also asks for no sky and no road. This
asks only for what is named, and counts a small object as much as a large one.
"""

from typing import Self

import attrs
import numpy as np
from scipy.special import log_expit

from sketchseek.data.arrays import Array
from sketchseek.retrieval.calibration import fit_logistic
from sketchseek.retrieval.semantic import presences

_RIDGE = 0.3
# How much it matters where the objects are, beside their being there at all.
_PLACE_WEIGHT = 0.15


@attrs.frozen(eq=False)
class CodeDecoder:
    """Ridge regressions from a code's bits, as ±1.

    Attributes
    ----------
    presence, offsets : float arrays, (masks, bits) and (masks,)
        Give the log odds that the photo has each object or attribute.
    cells : float array, (masks, bits, cells)
        Gives each mask, less its mean.
    """

    presence: Array
    offsets: Array
    cells: Array

    @classmethod
    def fit(cls, codes: Array, masks: Array, held: Array) -> Self:
        """``masks`` are what the codes were made from; ``held`` is what the photos truly have."""
        signs = np.unpackbits(codes, axis=1) * np.float32(2) - 1
        damping = _RIDGE * len(signs) * np.eye(signs.shape[1], dtype=np.float32)
        regress = np.linalg.solve(signs.T @ signs + damping, signs.T)
        present = presences(masks)
        weights = regress @ (present - present.mean(axis=0))
        pairs = zip((signs @ weights).T, held.T, strict=True)
        slopes, offsets = np.transpose([fit_logistic(z[:, None], y, [1, -1]) for z, y in pairs])
        cells = regress @ np.moveaxis(masks - masks.mean(axis=0), 1, 0)
        return cls((weights * np.maximum(slopes, 0)).T, offsets, cells)

    def terms(self, wanted: Array) -> tuple[Array, Array]:
        """For a text's mean masks, the weights and offset of the log odds of each thing it asks.

        That is each object and attribute, and lastly their places.
        """
        named = np.flatnonzero(wanted.any(axis=1))
        places = sum(self.cells[n] @ (wanted[n] / np.linalg.norm(wanted[n])) for n in named)
        weights = np.vstack([self.presence[named], _PLACE_WEIGHT * places])
        return weights, np.append(self.offsets[named], 0)


def chances(bits: Array, weights: Array, offsets: Array) -> Array:
    """The geometric mean of the terms' probabilities, for unpacked codes."""
    # Unlike a matrix product, this gives equal codes equal scores wherever they stand.
    odds = np.einsum("ij,kj->ik", 2.0 * bits - 1, weights) + offsets
    return np.asarray(np.exp(log_expit(odds).mean(axis=1)))

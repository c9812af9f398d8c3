"""Read from a photo's code alone how likely it is to hold what a text names.

A generated layout is empty around its boxes, so its own code also asks for no sky and no road. This
asks only for what is named, and counts a small object as much as a large one.
"""

from typing import Self

import attrs
import numpy as np
lazy from scipy.special import log_expit

from sketchseek import Array

from ...regression import fit_kernel_ridge, fit_logistic
from ...stored import Stored
from .space import presences

_RIDGE, _SHARPNESS, _MAX_EXAMPLES = 0.3, 3, 2000
# How much it matters where the objects are, beside their being there at all.
_PLACE_WEIGHT = 0.15


@attrs.frozen(eq=False)
class CodeDecoder(Stored):
    """Regressions from a code's bits, as ±1, to each mask and to the log odds of its presence.

    Attributes
    ----------
    presence, cells : float arrays, (masks, bits) and (masks, bits, cells)
        Linear, so that they also say which code to search with.
    examples, duals, offsets : float arrays, (n, bits), (masks, n) and (masks,)
        Kernel ridge regression on training codes, which reads presence better.
    """

    stored = ("presence", "cells", "examples", "duals", "offsets")

    presence: Array
    cells: Array
    examples: Array
    duals: Array
    offsets: Array

    @classmethod
    def fit(cls, codes: Array, masks: Array, held: Array) -> Self:
        """``masks`` are what the codes were made from; ``held`` is what the photos truly have."""
        signs, present = _signs(codes), presences(masks)
        present -= present.mean(axis=0)
        every = -(-len(signs) // _MAX_EXAMPLES)
        examples = signs[::every]
        duals, errors = fit_kernel_ridge(_rbf_kernel(examples, examples), present[::every])
        pairs = zip((present[::every] - errors).T, held[::every].T, strict=True)
        slopes, offsets = np.transpose([fit_logistic(z[:, None], y, [1, -1]) for z, y in pairs])
        slopes = np.maximum(slopes, 0).astype(np.float32)

        damping = _RIDGE * len(signs) * np.eye(signs.shape[1], dtype=np.float32)
        regress = np.linalg.solve(signs.T @ signs + damping, signs.T)
        cells = regress @ np.moveaxis(masks - masks.mean(axis=0), 1, 0)
        return cls((regress @ present * slopes).T, cells, examples, (duals * slopes).T, offsets)

    def code(self, wanted: Array) -> Array:
        """The code that decodes to the most of a text's mean masks."""
        return np.packbits(self.presence[wanted.any(axis=1)].sum(axis=0) + self._places(wanted) > 0)

    def chances(self, wanted: Array, codes: Array) -> Array:
        """For each code, the geometric mean of the chances of each mask and their places."""
        named, signs = wanted.any(axis=1), _signs(codes)
        # Unlike a matrix product, einsum gives equal codes equal scores wherever they stand.
        held = np.einsum("ij,kj->ik", _rbf_kernel(signs, self.examples), self.duals[named])
        placed = np.einsum("ij,j->i", signs, self._places(wanted))
        odds = np.column_stack([held + self.offsets[named], placed])
        return np.asarray(np.exp(log_expit(odds).mean(axis=1)))

    def _places(self, wanted: Array) -> Array:
        named = np.flatnonzero(wanted.any(axis=1))
        each = [self.cells[n] @ (wanted[n] / np.linalg.norm(wanted[n])) for n in named]
        return np.asarray(_PLACE_WEIGHT * np.sum(each, axis=0))


def _signs(codes: Array) -> Array:
    return np.asarray(np.unpackbits(codes, axis=1) * np.float32(2) - 1)


def _rbf_kernel(signs: Array, examples: Array) -> Array:
    products = signs @ examples.T
    products -= signs.shape[1]
    products *= _SHARPNESS / signs.shape[1]
    return np.asarray(np.exp(products, out=products))

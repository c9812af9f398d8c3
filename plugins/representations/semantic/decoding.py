"""Read from a photo's code alone how likely it is to hold what a text names.

A generated layout is empty around its boxes, so its own code also asks for no sky and no road. This
asks only for what is named, and counts a small object as much as a large one.
"""

from math import isqrt
from typing import Self

import attrs
import numpy as np
lazy from scipy.special import expit, log_expit

from sketchseek import Array, Hasher, Spatial, TextQuery, Vocabulary

from ...hashers.product import ProductCodes
from ...layouts.regions import PRESENT_AREA
from ...layouts.relations import GAP
from ...regression import fit_kernel_ridge, fit_logistic
from ...stored import Stored

_RIDGE, _SHARPNESS, _MAX_EXAMPLES = 0.3, 3, 2000
# How much it matters where the objects are, beside their being there at all.
_PLACE_WEIGHT = 0.15
# For centroids: the ridge, and by how much two of them may be out, as a share of the photo.
_CENTROID_RIDGE, _CENTROID_ERROR = 150, 0.1
_AXES = {Spatial.LEFT_OF: (1, 0), Spatial.ABOVE: (0, 1), Spatial.ON: (0, 1), Spatial.UNDER: (0, -1)}


@attrs.frozen(eq=False)
class CodeDecoder(Stored):
    """Regressions from a code to each mask, and to the log odds of its presence.

    A code is read as its bits, as ±1, or as the direction that a product code stands for.

    Attributes
    ----------
    presence, cells : float arrays, (masks, bits) and (masks, bits, cells)
        Linear, so that they also say which code to search with.
    examples, duals, offsets : float arrays, (n, bits), (masks, n) and (masks,)
        Kernel ridge regression on training codes, which reads presence better.
    centroids : float array, (masks, bits + 1, 2), or None
        Linear, with an intercept last: where each mask's centroid is, if the photo holds it.
    """

    stored = ("presence", "cells", "examples", "duals", "offsets", "centroids")

    presence: Array
    cells: Array
    examples: Array
    duals: Array
    offsets: Array
    centroids: Array | None = None

    @classmethod
    def fit(cls, hasher: Hasher, codes: Array, masks: Array, held: Array) -> Self:
        """``masks`` are what the codes were made from; ``held`` is what the photos truly have."""
        values, present = _read(hasher, codes), _log_odds(masks, held)
        centroids = _fit_centroids(values, masks, np.sqrt(expit(present)))
        present -= present.mean(axis=0)
        every = -(-len(values) // _MAX_EXAMPLES)
        examples = values[::every]
        duals, errors = fit_kernel_ridge(_rbf_kernel(examples, examples), present[::every])
        pairs = zip((present[::every] - errors).T, held[::every].T, strict=True)
        slopes, offsets = np.transpose([fit_logistic(z[:, None], y, [1, -1]) for z, y in pairs])
        slopes = np.maximum(slopes, 0).astype(np.float32)

        damping = _RIDGE * len(values) * np.eye(values.shape[1], dtype=np.float32)
        regress = np.linalg.solve(values.T @ values + damping, values.T)
        cells = regress @ np.moveaxis(masks - masks.mean(axis=0), 1, 0)
        presence = (regress @ present * slopes).T
        return cls(presence, cells, examples, (duals * slopes).T, offsets, centroids)

    def probe(self, hasher: Hasher, wanted: Array) -> Array:
        """It is near the codes that decode to the most of a text's mean masks."""
        best = self.presence[wanted.any(axis=1)].sum(axis=0) + self._places(wanted)
        return (
            hasher.tables_along(best) if isinstance(hasher, ProductCodes) else np.packbits(best > 0)
        )

    def chances(
        self, hasher: Hasher, text: TextQuery, names: Vocabulary, wanted: Array, codes: Array
    ) -> Array:
        """For each code, the geometric mean of the chances of each mask and of their places."""
        named, values = wanted.any(axis=1), _read(hasher, codes)
        # Unlike a matrix product, einsum gives equal codes equal scores wherever they stand.
        held = np.einsum("ij,kj->ik", _rbf_kernel(values, self.examples), self.duals[named])
        lines = self._relations(text, names)
        lines = [np.append(self._places(wanted), np.float32(0))] if lines is None else lines
        placed = [np.einsum("ij,j->i", values, line[:-1]) + line[-1] for line in lines]
        odds = np.column_stack([held + self.offsets[named], *placed])
        return np.asarray(np.exp(log_expit(odds).mean(axis=1)))

    def _relations(self, text: TextQuery, names: Vocabulary) -> list[Array] | None:
        """The weights and intercept of each one's log odds. None if centroids cannot tell."""
        if self.centroids is None or text.betweens:
            return None
        numbers, lines = [names.objects.index(thing.object) for thing in text.things], []
        for one in text.relations:
            first, second = numbers[one.first], numbers[one.second]
            if first == second or one.kind not in _AXES:
                return None
            line = (self.centroids[second] - self.centroids[first]) @ np.array(_AXES[one.kind], "f")
            line[-1] -= GAP / 2
            lines.append(line / _CENTROID_ERROR)
        return lines

    def _places(self, wanted: Array) -> Array:
        named = np.flatnonzero(wanted.any(axis=1))
        each = [self.cells[n] @ (wanted[n] / np.linalg.norm(wanted[n])) for n in named]
        return np.asarray(_PLACE_WEIGHT * np.sum(each, axis=0))


def _log_odds(masks: Array, held: Array) -> Array:
    """That a photo holds each mask, from its area and what it reaches over the least that counts.

    This is a smooth function of the vector, so a code predicts it better than it does ``held``.
    """
    least = max(int(PRESENT_AREA * masks.shape[2]), 1)
    reached = np.clip(np.partition(masks, -least)[..., -least], 0, 1)
    areas = np.maximum(masks.mean(axis=2), 0)
    features = np.log(np.stack([(reached + 1e-3) / (1.01 - reached), 100 * areas + 1e-3], axis=2))
    odds = np.empty(held.shape, np.float32)
    for mask, own in enumerate(features.swapaxes(0, 1)):
        *slopes, offset = fit_logistic(own, held[:, mask], [0.7, 0.5, 0])
        odds[:, mask] = own @ slopes + offset
    return np.clip(odds, -8, 5)


def _fit_centroids(values: Array, masks: Array, weights: Array) -> Array:
    side = isqrt(masks.shape[2])
    places = (np.indices((side, side), np.float32)[::-1].reshape(2, -1).T + 0.5) / side - 0.5
    targets = masks @ places / (np.abs(masks).sum(axis=2, keepdims=True) + 1e-9)
    design = np.pad(values, ((0, 0), (0, 1)), constant_values=1)
    damping = np.diag(np.array([_CENTROID_RIDGE] * values.shape[1] + [1], "f"))
    return np.array(
        [
            np.linalg.solve(design.T * own @ design + damping, design.T * own @ target)
            for own, target in zip(weights.T, targets.swapaxes(0, 1), strict=True)
        ],
        np.float32,
    )


def can_decode(hasher: Hasher | None) -> bool:
    return isinstance(hasher, ProductCodes) or (hasher is not None and hasher.distance == "hamming")


def _read(hasher: Hasher, codes: Array) -> Array:
    if isinstance(hasher, ProductCodes):
        return hasher.directions(codes)
    return np.asarray(np.unpackbits(codes, axis=1) * np.float32(2) - 1)


def _rbf_kernel(values: Array, examples: Array) -> Array:
    products = values @ examples.T
    products -= values.shape[1]
    products *= _SHARPNESS / values.shape[1]
    return np.asarray(np.exp(products, out=products))

"""Exact comparison of vectors by their angle: the baseline that hashing is measured against."""

import numpy as np

from sketchseek.codes.distance import Distance
from sketchseek.data.arrays import Array
from sketchseek.runtime.threads import batches, parallel_map

_ROWS_AT_ONCE = 8192


def unit_codes(vectors: Array) -> Array:
    """The bytes of float32 vectors of length 1. A vector of zeros stays so."""
    values = np.ascontiguousarray(vectors, "<f4")
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    return np.asarray(values / np.where(lengths > 0, lengths, 1), "<f4").view(np.uint8)


class CosineDistance(Distance):
    """One less the cosine, between codes that :func:`unit_codes` made."""

    def distances(self, probes: Array) -> Array:
        vectors, asked = self.stored.view("<f4"), probes.view("<f4")
        found = np.empty((len(asked), len(vectors)), np.float32)

        def fill(rows: slice) -> None:
            found[:, rows] = 1 - asked @ vectors[rows].T

        parallel_map(fill, batches(len(vectors), _ROWS_AT_ONCE))
        return found

    def scores(self, probes: Array, distances: Array) -> Array:
        return np.asarray(np.clip(1 - distances.astype(np.float64) / 2, 0, 1))

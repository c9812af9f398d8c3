"""Keep a whole photo's vector in a few bits for each dimension."""

from typing import Literal, Self

import numpy as np

from sketchseek import Array, Component, component

from ...networks.base import unit
from .nouns import SHARPNESS, Nouns, log_sum_exp

# The even steps that lose the least of a standard normal value.
_STEPS = {4: 0.335, 8: 0.0308}


@component
class PhotoRecords(Component):
    """The settings under the key ``photo``.

    A record is two float16, the vector's scale and the log-sum-exp of the nouns' logits, and then
    the rounded vector. Nothing is projected away, since a text may be about anything.

    Parameters
    ----------
    bits : 4 or 8
        For each dimension.
    """

    bits: Literal[4, 8] = 4

    def fit(self, vectors: Array) -> Self:
        spreads = vectors.std(axis=0)
        self.mean_, self.spreads_ = vectors.mean(axis=0), spreads + spreads.mean() / 4 + 1e-9
        return self

    @property
    def width(self) -> int:
        return 4 + -(-len(self.mean_) * self.bits // 8)

    def pack(self, vectors: Array, nouns: Nouns) -> Array:
        standard = (vectors - self.mean_) / self.spreads_
        steps = _STEPS[self.bits] * np.sqrt(np.mean(standard**2, axis=1, keepdims=True)) + 1e-4
        levels = np.floor(standard / steps) + 2 ** (self.bits - 1)
        levels = np.clip(levels, 0, 2**self.bits - 1).astype(np.uint8)
        if self.bits == 4:
            low, high = np.hsplit(np.pad(levels, ((0, 0), (0, levels.shape[1] % 2))), 2)
            levels = low | high << 4
        rivals = log_sum_exp(SHARPNESS * vectors @ nouns.encoded.T)
        return np.hstack([np.column_stack([steps, rivals]).astype("<f2").view(np.uint8), levels])

    def unpack(self, records: Array) -> tuple[Array, Array]:
        """The unit vectors, and the log-sum-exp of the nouns' logits."""
        steps, rivals = records[:, :4].copy().view("<f2").astype(np.float32).T
        levels = records[:, 4:]
        if self.bits == 4:
            levels = np.hstack([levels & 15, levels >> 4])[:, : len(self.mean_)]
        vectors = levels - np.float32(2 ** (self.bits - 1) - 0.5)
        vectors *= steps[:, None]
        vectors *= self.spreads_
        vectors += self.mean_
        return unit(vectors), rivals

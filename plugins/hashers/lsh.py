"""Locality-sensitive hashing."""

import numpy as np

from sketchseek import Array, component

from .. import citations
from .single_modal import SingleModalHasher


@component
class RandomHyperplanes(SingleModalHasher):
    """The sides of Gaussian random hyperplanes through the mean.

    Two vectors at the angle θ differ in each bit with the probability θ / π.
    """

    citation = citations.LSH

    def _learn(self, centred: Array) -> Array:
        rng = np.random.default_rng(self.random_state)
        return rng.standard_normal((centred.shape[1], self.bits), np.float32)

"""Signs in a random tight frame: Jégou, Furon and Fuchs 2012."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from sketchseek import Array, Hasher, Seed, component

_ROUNDS = 3


@component
class RandomFrame(Hasher):
    """The signs of a centred vector after a random rotation, which keep more than LSH's do.

    It learns only the mean, so it suits vectors that will be unlike the training set. The rotation
    is rounds of random sign flips and Hartley transforms, and needs no stored matrix.
    """

    random_state: Seed = 0

    def fit(self, views: Mapping[str, Array]) -> Self:
        self.check_params()
        self.mean_ = np.mean(next(iter(views.values())), axis=0, dtype=np.float32)
        shape = _ROUNDS, max(self.bits, len(self.mean_))
        self.flips_ = (
            np.random.default_rng(self.random_state).choice([-1, 1], shape).astype(np.int8)
        )
        return self

    def encode(self, vectors: Array, view: str = "image") -> Array:
        turned = np.zeros((len(vectors), self.flips_.shape[1]))
        turned[:, : len(self.mean_)] = vectors - self.mean_
        for flips in self.flips_:
            spectrum = np.fft.fft(turned * flips)
            turned = spectrum.real - spectrum.imag
        return np.packbits(turned[:, : self.bits] > 0, axis=1)

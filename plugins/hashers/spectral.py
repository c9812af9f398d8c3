"""Spectral hashing."""

import numpy as np

from sketchseek import Array, component

from .. import citations
from .sample_space import principal_axes
from .single_modal import SingleModalHasher


@component
class SpectralHashing(SingleModalHasher):
    """The slowest waves along the principal components (Weiss, Torralba and Fergus 2008).

    Along a component that spans a..b, wave k is ``cos(k π (x − a) / (b − a))``.
    """

    citation = citations.SPECTRAL_HASHING

    def _learn(self, centred: Array) -> Array:
        axes = principal_axes(centred, self.bits)
        scores = centred @ axes
        frequencies = np.pi * np.arange(1, self.bits + 1) / np.ptp(scores, axis=0)[:, None]
        slowest = np.argsort(frequencies, axis=None, kind="stable")[: self.bits]
        along, chosen = slowest // self.bits, frequencies.flat[slowest]
        self.phases_ = -chosen * scores.min(axis=0)[along]
        return np.asarray(axes[:, along] * chosen)

    def _respond(self, projected: Array) -> Array:
        return np.asarray(np.cos(projected + self.phases_))

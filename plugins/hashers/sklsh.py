"""Binary codes from shift-invariant kernels."""

import numpy as np
lazy from sklearn.neighbors import NearestNeighbors

from sketchseek import Array, Count, Positive, component

from .. import citations
from .single_modal import SingleModalHasher


@component
class ShiftInvariantKernelLSH(SingleModalHasher):
    """Rounded random Fourier features of a Gaussian kernel (Raginsky and Lazebnik 2009).

    A bit is the sign of ``cos(w · x + b) + t``, with b uniform in 0..2π and t in −1..1.

    Parameters
    ----------
    neighbours, width : int, float
        The kernel's σ is ``width`` times the mean training distance to this nearest neighbour.
    """

    citation = citations.SKLSH

    neighbours: Count = 20
    width: Positive = 1.0

    def _learn(self, centred: Array) -> Array:
        finder = NearestNeighbors(n_neighbors=min(self.neighbours + 1, len(centred))).fit(centred)
        reach = finder.kneighbors(centred[:: -(-len(centred) // 300)])[0][:, -1].mean()
        rng = np.random.default_rng(self.random_state)
        self.phases_ = rng.uniform(0, 2 * np.pi, self.bits)
        self.thresholds_ = rng.uniform(-1, 1, self.bits)
        return rng.normal(0, 1 / (self.width * reach or 1), (centred.shape[1], self.bits))

    def _respond(self, projected: Array) -> Array:
        return np.asarray(np.cos(projected + self.phases_) + self.thresholds_)

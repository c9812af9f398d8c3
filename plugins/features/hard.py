"""Hard assignment to visual words."""

import numpy as np

from sketchseek import Array, component

from .codebook import Codebook
from .kmeans import nearest_centres


@component
class HardQuantizer(Codebook):
    """The share of descriptors that is nearest to each word (Eitz 2012, 5.3)."""

    def _vote(self, products: Array, halves: Array, cells: Array, counts: Array) -> None:
        np.add.at(counts, (cells, nearest_centres(products, halves)), np.float32(1))

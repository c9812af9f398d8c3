"""A pretrained network's features beside plain histograms of line orientation."""

from collections.abc import Sequence

import numpy as np

from sketchseek import Array, Count, component

from .backbone import Backbone
from .orientation import OrientationDescriptors


@component
class BackboneWithEdges(Backbone):
    """Those features, and where the lines of each orientation run. Needs the extra deep.

    A network that learned from photos passes over some of the plain geometry of a sketch.

    Parameters
    ----------
    cells : int
        Each way, with 8 orientations in each.
    """

    cells: Count = 7

    def transform(self, X: Sequence[Array] | Array) -> Array:
        whole = OrientationDescriptors(grid=1, bins=self.cells, orientations=8, patch_area=0.9)
        return np.hstack([super().transform(X), np.sqrt(whole.transform(X).reshape(len(X), -1))])

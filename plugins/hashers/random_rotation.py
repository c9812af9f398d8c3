"""PCA followed by a random rotation."""

import numpy as np

from sketchseek import Array, component

from .. import citations
from .rotation import random_rotation
from .sample_space import principal_axes
from .single_modal import SingleModalHasher


@component
class RandomRotation(SingleModalHasher):
    """Principal components, rotated at random to even out their variance (Gong 2011)."""

    citation = citations.ITQ

    def _learn(self, centred: Array) -> Array:
        axes = principal_axes(centred, self.bits)
        return np.asarray(axes @ random_rotation(axes.shape[1], self.bits, self.random_state))

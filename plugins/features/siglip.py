"""Features from the inner layers of SigLIP 2."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sketchseek import Array, Count, Featurizer, component

from ..networks.siglip import SigLIP
from .pictures import as_photo


@component
class SigLIPFeatures(Featurizer):
    """The picture's vector, and the mean and the maximum over its patches at some layers.

    The last layers keep what a caption would say. Earlier ones keep more of how a thing is drawn.

    Parameters
    ----------
    checkpoint : str
        The default, which is downloaded on first use, or a folder with a network of its design.
    layers : sequence of int
        Counted from 1, of 12.
    """

    citation = SigLIP.citation

    checkpoint: str = SigLIP().checkpoint
    layers: Sequence[Count] = (8, 9, 10, 11)

    def sources(self) -> Sequence[Path]:
        return SigLIP(checkpoint=self.checkpoint).sources()

    def transform(self, X: Sequence[Array] | Array) -> Array:
        return np.array([self._describe(as_photo(picture)) for picture in X], np.float32)

    def _describe(self, photo: Array) -> Array:
        seen = SigLIP(checkpoint=self.checkpoint).encode_image(photo, layers=self.layers)
        pooled = seen.patches.mean(axis=(1, 2)), seen.patches.max(axis=(1, 2))
        return np.concatenate([seen.vector, *map(np.ravel, pooled)])

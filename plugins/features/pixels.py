"""The bitmap itself as a feature."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from sketchseek import Array, Featurizer, Range, component

from .pictures import square_channels


@component
class RawPixels(Featurizer):
    """The picture scaled down to ``size × size``, with unit length (Eitz 2012, section 5)."""

    size: Annotated[int, Range(1, 512)] = 16

    def transform(self, X: Sequence[Array] | Array) -> Array:
        vectors = np.stack([square_channels(picture, self.size).ravel() for picture in X])
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.maximum(norms, np.float32(1e-12)))

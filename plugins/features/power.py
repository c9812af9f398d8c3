"""Power normalisation."""

import numpy as np

from sketchseek import Array, Positive, Transform, component


@component
class PowerTransform(Transform):
    """``sign(x) · |x|^exponent``. At 0.5, L2 distance between histograms is Hellinger distance."""

    exponent: Positive = 0.5

    def transform(self, X: Array) -> Array:
        vectors = np.asarray(X)
        powered = np.abs(vectors, dtype=np.result_type(vectors, np.float32))
        powered **= self.exponent
        return np.asarray(np.copysign(powered, vectors, out=powered))

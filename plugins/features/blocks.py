"""Normalisation block by block."""

import numpy as np

from sketchseek import Array, Count, Share, Transform, batches, component, parallel_map

from ..half import narrowed, widened

# Of a unit vector. A block that is far shorter than this is noise, and is not blown up.
_FLOOR = 0.003


@component
class BlockNorm(Transform):
    """Evens out the lengths of a vector's blocks, and then gives it unit length.

    In a Fisher vector, this keeps a repeated detail from outweighing the rest.

    Parameters
    ----------
    size : int
        Of each block but the last. For ``fisher``, it is ``components + kept``.
    strength : float
        Each block is divided by its length to this power.
    """

    size: Count = 10
    strength: Share = 0.5

    def transform(self, X: Array) -> Array:
        vectors = np.asarray(X)
        length = vectors.shape[1]
        out = np.empty(vectors.shape, np.result_type(vectors, np.float16))

        def fill(rows: slice) -> None:
            padded = np.pad(widened(vectors[rows]), ((0, 0), (0, -length % self.size)))
            blocks = padded.reshape(len(padded), -1, self.size)
            lengths = np.sqrt(np.einsum("ijk,ijk->ij", blocks, blocks))
            factors = (lengths + _FLOOR) ** -self.strength
            factors /= np.linalg.norm(factors * lengths, axis=1, keepdims=True) + 1e-12
            even = (blocks * factors[..., None]).reshape(len(blocks), -1)[:, :length]
            out[rows] = narrowed(even) if out.dtype == np.float16 else even

        parallel_map(fill, batches(len(vectors), 256))
        return out

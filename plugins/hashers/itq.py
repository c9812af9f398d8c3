"""PCA followed by iterative quantization."""

from typing import Annotated

import numpy as np

from sketchseek import Array, Count, Range, Share, component

from .. import citations
from .rotation import whitened_itq
from .sample_space import principal_axes
from .single_modal import SingleModalHasher


@component
class PrincipalITQ(SingleModalHasher):
    """Principal components, rotated to lose the least by rounding (Gong and Lazebnik 2011).

    Parameters
    ----------
    components : int or None
        At most this many components are spread over the bits. By default, one for each bit.
    whitening : float
        From 0 to 1, how far the components are evened out before ITQ. The strongest few otherwise
        take nearly all the bits. The paper has none.
    """

    citation = citations.ITQ

    components: Count | None = None
    iterations: Annotated[int, Range(0)] = 50
    whitening: Share = 0.0

    def _learn(self, centred: Array) -> Array:
        axes = principal_axes(centred, min(self.components or self.bits, self.bits))
        rotation = whitened_itq(
            centred @ axes, self.whitening, self.bits, self.iterations, self.random_state
        )
        return np.asarray(axes @ rotation)

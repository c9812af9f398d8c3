"""Iterative quantization with labels."""

from typing import Annotated

import numpy as np

from sketchseek import Array, Positive, Range, component

from .. import citations
from .cca import RegularisedCCA
from .rotation import itq_rotation
from .sample_space import centre
from .supervised import SupervisedHasher


@component
class LabelledITQ(SupervisedHasher):
    """CCA between vectors and labels, then ITQ (Gong and Lazebnik 2011, section 4).

    Each direction is scaled by its correlation. There are no more of them than classes, so a
    longer code spreads each over several bits.

    Parameters
    ----------
    ridge : float
        Added to each covariance, as a share of its total variance.
    """

    citation = citations.ITQ

    ridge: Positive = 1e-4
    iterations: Annotated[int, Range(0)] = 50

    def _learn(self, centred: Array, labels: Array) -> None:
        cca = RegularisedCCA(ridge=self.ridge, power=1)
        axes = cca.shared_axes([centred, centre(labels)[0]], self.bits)[0]
        rotation = itq_rotation(centred @ axes, self.bits, self.iterations, self.random_state)
        self.projection_ = axes @ rotation

    def _respond(self, centred: Array) -> Array:
        return np.asarray(centred @ self.projection_)

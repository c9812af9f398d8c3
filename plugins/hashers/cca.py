"""Canonical correlation analysis."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from sketchseek import Array, Positive, Range, component, parallel_map

from .. import citations
from .multi_modal import MultiModalHasher, agreeing_directions
from .sample_space import principal_scores


@component
class RegularisedCCA(MultiModalHasher):
    """The directions in which views correlate most, then ITQ (Gong and Lazebnik 2011).

    With more dimensions than scenes, plain CCA finds perfect correlations in noise, hence a ridge.

    Parameters
    ----------
    ridge : float
        Added to each view's covariance, as a share of its total variance.
    power : float
        Each component is weighted by its correlation to this power.
    """

    citation = citations.ITQ

    ridge: Positive = 0.003
    power: Annotated[float, Range(0)] = 1.0

    def shared_axes(self, centred: Sequence[Array], count: int) -> list[Array]:
        bases = [
            (u, s, np.sqrt(s**2 + np.float32(self.ridge) * np.sum(s**2)))
            for u, s in parallel_map(principal_scores, centred)
        ]
        whitened = [u * (s / damped) for u, s, damped in bases]
        correlations, directions = agreeing_directions(whitened, count)
        return [
            view.T @ ((u / (s * damped)) @ (own * correlations**self.power))
            for view, (u, s, damped), own in zip(centred, bases, directions, strict=True)
        ]

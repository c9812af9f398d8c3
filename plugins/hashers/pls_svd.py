"""Partial least squares from one decomposition."""

from collections.abc import Sequence

import numpy as np

from sketchseek import Array, component, parallel_map

from .. import citations
from .multi_modal import MultiModalHasher, agreeing_directions
from .sample_space import principal_scores

# Views are cut to this many principal components for each one wanted, and never fewer than this.
_SPARE, _LEAST = 2, 512


@component
class OneShotPLS(MultiModalHasher):
    """The singular vectors of the cross-covariance, then ITQ.

    Its axes are orthogonal, where those of ``pls`` give uncorrelated scores. Only the first
    component of the two is the same.
    """

    citation = citations.SIDDIQUIE + citations.ITQ

    def shared_axes(self, centred: Sequence[Array], count: int) -> list[Array]:
        rank = max(_SPARE * count, _LEAST)
        bases = [(u[:, :rank], s[:rank]) for u, s in parallel_map(principal_scores, centred)]
        _, directions = agreeing_directions([u * s for u, s in bases], count)
        return [
            view.T @ ((u / s) @ (own / np.maximum(np.linalg.norm(own, axis=0), np.float32(1e-6))))
            for view, (u, s), own in zip(centred, bases, directions, strict=True)
        ]

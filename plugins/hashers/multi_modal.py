"""What the hashers with a function for each view share (Siddiquie 2014, 3.4)."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Annotated, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sketchseek import Array, Count, Hasher, InputError, Range, Seed, Share, component, unknown

from .rotation import whitened_itq
from .sample_space import NEGLIGIBLE, centre


@component
class MultiModalHasher(Hasher):
    """Projects each view into one shared space, which one ITQ rotation then turns into bits.

    Parameters
    ----------
    components : int or None
        The size of the shared space, at most ``bits``. By default, one for each bit.
    iterations : int
        Of ITQ, which is fitted on the first view.
    whitening : float
        From 0 to 1, how far the components are evened out before ITQ. The strongest few otherwise
        take nearly all the bits. The paper has none.

    Attributes
    ----------
    means_, projections_ : dict by view
        A view's code is the signs of ``(x − means_[view]) @ projections_[view]``.
    """

    min_views = 2

    components: Count | None = None
    iterations: Annotated[int, Range(0)] = 50
    whitening: Share = 0.0
    random_state: Seed = 0

    def fit(self, views: Mapping[str, Array]) -> Self:
        self.check_params()
        if len(views) < 2 or len({len(vectors) for vectors in views.values()}) > 1:
            shapes = {name: np.shape(vectors) for name, vectors in views.items()}
            raise InputError(f"{self!r} needs two or more views of the same scenes, not {shapes}")
        centred, means = zip(*map(centre, views.values()), strict=True)
        axes = self.shared_axes(centred, min(self.components or self.bits, self.bits))
        rotation = whitened_itq(
            centred[0] @ axes[0], self.whitening, self.bits, self.iterations, self.random_state
        )
        self.means_ = dict(zip(views, means, strict=True))
        self.projections_ = {name: own @ rotation for name, own in zip(views, axes, strict=True)}
        return self

    def encode(self, vectors: Array, view: str = "image") -> Array:
        check_is_fitted(self)
        if view not in self.means_:
            raise InputError(unknown("view", view, self.means_))
        centred = np.asarray(vectors, np.float32) - self.means_[view]
        return np.packbits(centred @ self.projections_[view] > 0, axis=1)

    @abstractmethod
    def shared_axes(self, centred: Sequence[Array], count: int) -> list[Array]:
        """For each view, the float32 ``(d, at most count)`` map into the shared space."""


def agreeing_directions(views: Sequence[Array], count: int) -> tuple[Array, list[Array]]:
    """The directions in which views covary most, summed over all pairs, and those covariances.

    They are the top eigenvectors of the block matrix of cross-covariances with a zero diagonal.
    For two views, that is the singular value decomposition of their cross-covariance.
    """
    if len(views) == 2:
        left, values, right = np.linalg.svd(views[0].T @ views[1], full_matrices=False)
        directions = [left, right.T]
    else:
        edges = np.cumsum([0, *(view.shape[1] for view in views)])
        blocks = np.zeros((edges[-1], edges[-1]), np.float32)
        for a, b in combinations(range(len(views)), 2):
            blocks[edges[b] : edges[b + 1], edges[a] : edges[a + 1]] = views[b].T @ views[a]
        values, vectors = np.linalg.eigh(blocks)
        values, directions = values[::-1], np.split(vectors[:, ::-1], edges[1:-1])
    kept = min(count, int(np.sum(values > NEGLIGIBLE * values[0])))
    if kept == 0:
        raise InputError("the views have nothing in common to learn from")
    return values[:kept], [np.ascontiguousarray(own[:, :kept]) for own in directions]

"""What the hashers with one function for every view share."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sketchseek import Array, Hasher, InputError, ParameterError, Seed, component, unknown

from .sample_space import centre


@component
class SingleModalHasher(Hasher):
    """The signs of one learned function of a centred vector.

    Parameters
    ----------
    view : str or None
        The view to learn from. By default, that of the photos to be searched.
    """

    view: str | None = None
    random_state: Seed = 0

    def fit(self, views: Mapping[str, Array]) -> Self:
        self.check_params()
        if self.view is not None and self.view not in views:
            raise ParameterError("view", unknown("view", self.view, views))
        centred, self.mean_ = centre(views[self.view or next(iter(views))])
        self.projection_ = np.ascontiguousarray(self._learn(centred), np.float32)
        return self

    def encode(self, vectors: Array, view: str = "image") -> Array:
        check_is_fitted(self)
        vectors = np.asarray(vectors, np.float32)
        if vectors.shape[-1] != len(self.mean_):
            raise InputError(
                f"{self!r} learned from one view, of {len(self.mean_):,} dimensions, and cannot "
                f"encode the view {view!r}, of {vectors.shape[-1]:,}; `cca` and `pls` can"
            )
        projected = (vectors - self.mean_) @ self.projection_
        return np.packbits(self._respond(projected) > 0, axis=1)

    @abstractmethod
    def _learn(self, centred: Array) -> Array:
        """The matrix to project with."""

    def _respond(self, projected: Array) -> Array:
        return projected

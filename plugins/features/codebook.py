"""What quantizers with a k-means vocabulary share."""

from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from sketchseek import Array, Count, InputError, Quantizer, Seed, component

from .kmeans import half_norms, kmeans


@component
class Codebook(Quantizer):
    """A histogram over a k-means vocabulary (Eitz 2012, 5.2 and 5.3).

    Attributes
    ----------
    vocabulary_ : float32 array, (words, d)
    """

    words: Count = 500
    random_state: Seed = 0

    def fit(self, X: Array, y: ArrayLike | None = None) -> Self:
        self.check_params()
        descriptors = checked_descriptors(X)
        points = descriptors.reshape(-1, descriptors.shape[-1])
        if len(points) < self.words:
            raise InputError(f"{self.words} words need as many descriptors, not {len(points)}")
        self.vocabulary_ = kmeans(points, self.words, self.random_state)
        return self

    def transform(self, X: Array) -> Array:
        check_is_fitted(self)
        descriptors = checked_descriptors(X, length := self.vocabulary_.shape[1])
        cells, cell_count = self._cells(descriptors.shape[1:-1])
        halves, words = half_norms(self.vocabulary_), self.vocabulary_.T
        counts = np.zeros((len(descriptors), cell_count, self.words), np.float32)
        for picture, out in zip(descriptors.reshape(len(counts), -1, length), counts, strict=True):
            self._vote(picture @ words, halves, cells, out)
        return self._pooled(counts / len(cells))

    @abstractmethod
    def _vote(self, products: Array, halves: Array, cells: Array, counts: Array) -> None:
        """Add one vote for each row of ``descriptors @ vocabulary.T`` to the row of its cell."""

    def _cells(self, shape: tuple[int, ...]) -> tuple[Array, int]:
        """The spatial cell of each descriptor, and the number of cells."""
        return np.zeros(np.prod(shape), np.int64), 1

    def _pooled(self, histograms: Array) -> Array:
        return histograms[:, 0]


def checked_descriptors(X: Array, length: int | None = None) -> Array:
    """With a ``length``, they must be those of several pictures, and that long."""
    descriptors = np.ascontiguousarray(X, np.float32)
    if length and (descriptors.ndim < 3 or descriptors.shape[-1] != length):
        raise InputError(f"expected the shape (n, ..., {length}), not {descriptors.shape}")
    if descriptors.size == 0 or not np.isfinite([descriptors.min(), descriptors.max()]).all():
        raise InputError("descriptors must be finite, and there must be at least one")
    return descriptors

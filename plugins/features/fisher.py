"""Fisher vectors: Perronnin, Sánchez and Mensink 2010."""

from functools import partial
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from sketchseek import (
    Array,
    Count,
    InputError,
    Positive,
    Quantizer,
    Range,
    Seed,
    batches,
    component,
    kernel,
    parallel_map,
)

from .. import citations
from ..half import narrowed
from ..numerics import softmax_in_place
from .codebook import checked_descriptors
from .kmeans import kmeans

_ROUNDS = 6
# No Gaussian gets narrower than this share of the data's own variance.
_VARIANCE_FLOOR = 0.02


@component
class FisherVectors(Quantizer):
    """How a picture's descriptors pull on the means and variances of a Gaussian mixture.

    For each Gaussian, ``Σ γ z / √w`` and ``Σ γ (z² − 1) / √(2w)`` with ``z = (x − μ) / σ``; then
    signed square roots, and unit length. Descriptors that are all 0 are left out.

    Parameters
    ----------
    components : int
        Descriptors are first cut to this many principal components.
    kept : int
        So many of their last values, such as a position, go around that step unchanged.
    temperature : float
        Below 1, a descriptor counts more for its likeliest Gaussians.
    """

    citation = citations.FISHER_VECTORS

    samples: Count = 200_000
    gaussians: Count = 256
    components: Count = 28
    kept: Annotated[int, Range(0)] = 0
    temperature: Positive = 0.7
    random_state: Seed = 0

    def fit(self, X: Array, y: ArrayLike | None = None) -> Self:
        self.check_params()
        descriptors = checked_descriptors(X).reshape(-1, np.shape(X)[-1])
        descriptors = descriptors[descriptors.any(axis=1)]
        if len(descriptors) < self.gaussians or descriptors.shape[1] <= self.kept:
            raise InputError(
                f"{self.gaussians} Gaussians need as many descriptors that are not empty, each "
                f"longer than {self.kept}, not {descriptors.shape}"
            )
        self.projection_ = self._principal_projection(descriptors)
        self.origin_ = descriptors.mean(axis=0, dtype=np.float64).astype(np.float32)
        points = (descriptors - self.origin_) @ self.projection_
        spread = points.var(axis=0) + np.float32(1e-8)
        self.means_ = kmeans(points, self.gaussians, self.random_state)
        self.variances_ = np.tile(spread / 2, (self.gaussians, 1))
        self.weights_ = np.full(self.gaussians, 1 / self.gaussians, np.float32)
        parts = [points[rows] for rows in batches(len(points), 2048)]
        for _ in range(_ROUNDS):
            sums = parallel_map(partial(_moments, logits=self._logits()), parts)
            counts, first, second = self._split(np.sum(sums, axis=0))
            counts = counts + np.float32(1e-3)
            self.means_, self.weights_ = first / counts, counts[:, 0] / counts.sum()
            self.variances_ = np.maximum(second / counts - self.means_**2, _VARIANCE_FLOOR * spread)
        return self

    def transform(self, X: Array) -> Array:
        """In half precision, since the vectors are long."""
        check_is_fitted(self)
        descriptors = checked_descriptors(X, len(self.origin_))
        logits, offset = self._logits(), self.origin_ @ self.projection_
        mean, variance, weight = self.means_, self.variances_, self.weights_[:, None]
        vectors = np.empty((len(descriptors), 2, *mean.shape), np.float32)
        for picture, out in zip(descriptors, vectors, strict=True):
            flat = picture.reshape(-1, len(self.origin_))
            points = flat[_filled_rows(flat)] @ self.projection_ - offset
            counts, first, second = self._split(_moments(points, logits))
            pull = first - counts * mean
            out[0] = pull / np.sqrt(variance * weight)
            out[1] = ((second - (first + pull) * mean) / variance - counts) / np.sqrt(2 * weight)
        vectors = vectors.reshape(len(vectors), -1)
        sizes = np.abs(vectors)
        sizes /= np.maximum(sizes.sum(axis=1, keepdims=True), np.float32(1e-30))
        return narrowed(np.copysign(np.sqrt(sizes), vectors))

    def _principal_projection(self, descriptors: Array) -> Array:
        length = descriptors.shape[1] - self.kept
        covariance = np.atleast_2d(np.cov(descriptors[:50_000, :length].T))
        axes = np.linalg.eigh(covariance)[1][:, ::-1][:, : self.components]
        projection = np.zeros((descriptors.shape[1], axes.shape[1] + self.kept), np.float32)
        projection[:length, : axes.shape[1]] = axes
        projection[length:, axes.shape[1] :] = np.eye(self.kept)
        return projection

    def _logits(self) -> Array:
        """What ``[1, x, x²]`` is multiplied by to give each Gaussian's log odds."""
        mean, variance = self.means_, self.variances_
        constant = np.log(self.weights_) - (np.log(variance) + mean**2 / variance).sum(axis=1) / 2
        rows = np.vstack([constant, (mean / variance).T, (-0.5 / variance).T])
        return np.asarray(rows / self.temperature, np.float32)

    def _split(self, moments: Array) -> list[Array]:
        return np.split(moments, [1, 1 + self.means_.shape[1]], axis=1)


def _moments(points: Array, logits: Array) -> Array:
    """For each Gaussian, the sums of ``[1, x, x²]`` weighted by its share of each point."""
    powers = np.hstack([np.ones((len(points), 1), np.float32), points, points * points])
    shares = powers @ logits
    _softmax_rows(shares)
    return np.asarray(shares.T @ powers)


@kernel
def _filled_rows(rows: Array) -> Array:
    is_filled = np.empty(len(rows), np.bool_)
    for index in range(len(rows)):
        size = np.float32(0)
        for column in range(rows.shape[1]):
            size += abs(rows[index, column])
        is_filled[index] = size > 0
    return is_filled


@kernel
def _softmax_rows(rows: Array) -> None:
    for index in range(len(rows)):  # iterating would give rows that are not known to be contiguous
        softmax_in_place(rows[index], np.float32(1))

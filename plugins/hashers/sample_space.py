"""Linear algebra on whichever Gram matrix is smaller: that of the rows or of the dimensions."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.linalg import lapack

from sketchseek import Array, InputError, batches

# Directions with less variance than this share of the largest are float32 rounding.
NEGLIGIBLE = 1e-6


def centre(vectors: Array) -> tuple[Array, Array]:
    """Float32 vectors less their mean, and that mean."""
    values = np.asarray(vectors, np.float32)
    if values.ndim != 2 or len(values) < 2:
        raise InputError(f"a hasher needs two or more rows to learn from, not {values.shape}")
    mean = values.mean(axis=0, dtype=np.float64).astype(np.float32)
    if not np.isfinite(mean).all():
        raise InputError("a hasher needs finite vectors")
    return values - mean, mean


def principal_scores(centred: Array) -> tuple[Array, Array]:
    """The left singular vectors and their singular values, largest first."""
    if len(centred) > centred.shape[1]:
        squares, axes = _spectrum(centred.T @ centred)
        return centred @ (axes / np.sqrt(squares)), np.sqrt(squares)
    squares, scores = _spectrum(centred @ centred.T)
    return scores, np.sqrt(squares)


def principal_axes(centred: Array, count: int) -> Array:
    """Up to ``count`` orthonormal columns that keep the most variance."""
    scores, spreads = principal_scores(centred)
    return np.asarray(centred.T @ (scores[:, :count] / spreads[:count]))


def compact_coordinates(centred: Array) -> Array:
    """The same points in at most n dimensions, with all their inner products kept."""
    if len(centred) > centred.shape[1]:
        return centred
    gram = centred @ centred.T
    factor, order, rank, _ = lapack.spstrf(gram, NEGLIGIBLE * gram.diagonal().max(), lower=True)
    _require_variation(rank)
    return np.ascontiguousarray(np.tril(factor)[np.argsort(order), :rank])


def fewer_rows(centred: Sequence[Array]) -> Sequence[Array]:
    """Views with the same covariances, in no more rows than they have dimensions in all."""
    edges = np.cumsum([view.shape[1] for view in centred])
    if len(centred[0]) < 4 * edges[-1]:
        return centred
    joined = np.hstack(centred)
    factor, order, rank, _ = lapack.dpstrf(precise_product(joined, joined))
    _require_variation(rank)
    rows = np.triu(factor)[:rank, np.argsort(order)]
    return [np.ascontiguousarray(own, np.float32) for own in np.split(rows, edges[:-1], axis=1)]


def precise_product(left: Array, right: Array) -> Array:
    """``leftᵀ right`` in float64, without a whole float64 copy of either."""
    total = np.zeros((left.shape[1], right.shape[1]))
    for rows in batches(len(left), 4096):
        block = left[rows].astype(np.float64)
        total += block.T @ (block if right is left else right[rows].astype(np.float64))
    return total


def _spectrum(gram: Array) -> tuple[Array, Array]:
    squares, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(squares > NEGLIGIBLE * squares[-1])[::-1]
    _require_variation(len(kept))
    return squares[kept], vectors[:, kept]


def _require_variation(rank: int) -> None:
    if rank == 0:
        raise InputError("a hasher cannot learn from scenes that all look the same")

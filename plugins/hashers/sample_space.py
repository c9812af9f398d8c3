"""Linear algebra on the ``n × n`` Gram matrix, since semantic vectors far outnumber their rows."""

import numpy as np
from scipy.linalg import lapack

from sketchseek import Array, InputError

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


def _spectrum(gram: Array) -> tuple[Array, Array]:
    squares, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(squares > NEGLIGIBLE * squares[-1])[::-1]
    _require_variation(len(kept))
    return squares[kept], vectors[:, kept]


def _require_variation(rank: int) -> None:
    if rank == 0:
        raise InputError("a hasher cannot learn from scenes that all look the same")

"""Large positive definite systems, in tiles so that threads share them and agree on the result."""

from collections.abc import Callable
from functools import partial

import numpy as np
lazy from scipy import linalg

from sketchseek import Array, InputError, batches, parallel_map, progress

_TILE = 512


def lower_triangle(
    size: int, tile: Callable[[slice, slice], Array], out: Array | None = None
) -> Array:
    """Add ``tile(rows, columns)`` into a matrix, as far right as its diagonal."""
    matrix = np.zeros((size, size), np.float32) if out is None else out
    label = "Comparing examples" if out is None else None

    def fill(rows: slice) -> None:
        matrix[rows, : rows.stop] += tile(rows, slice(rows.stop))

    parallel_map(fill, batches(size, _TILE)[::-1], label=label)
    return matrix


def factorise(matrix: Array, ridge: Array | float) -> Array:
    """Turn a lower triangle, in place, into the Cholesky factor of it plus a diagonal."""
    matrix.flat[:: len(matrix) + 1] += ridge
    tiles = batches(len(matrix), _TILE)

    def reduced(own: slice, rows: slice) -> Array:
        return np.asarray(
            matrix[rows, own] - matrix[rows, : own.start] @ matrix[own, : own.start].T
        )

    def invert_corner(own: slice) -> Array:
        try:
            matrix[own, own] = corner = np.linalg.cholesky(reduced(own, own).astype(np.float64))
        except np.linalg.LinAlgError as error:
            raise InputError("the examples are too alike for so small an `alpha`") from error
        return np.asarray(linalg.lapack.dtrtri(corner, lower=True)[0].T, np.float32)

    def finish(own: slice, inverse: Array, rows: slice) -> None:
        matrix[rows, own] = reduced(own, rows) @ inverse

    with progress("Solving least squares", len(tiles)) as advance:
        for number, own in enumerate(tiles, 1):
            [inverse] = parallel_map(invert_corner, [own])
            parallel_map(partial(finish, own, inverse), tiles[number:])
            advance()
    return matrix


def solve(factor: Array, targets: Array) -> Array:
    """``(L Lᵀ)⁻¹ targets``."""
    return _by_columns(lambda some: _backward(factor, _forward(factor, some)), targets)


def inverse_diagonal(factor: Array, count: int) -> Array:
    """The last ``count`` diagonal entries of ``(L Lᵀ)⁻¹``, which need only L's last corner."""
    invert = partial(_forward, factor[-count:, -count:])
    return np.asarray(np.sum(_by_columns(invert, np.eye(count, dtype=np.float32)) ** 2, axis=0))


# scipy's triangular solvers hold the GIL, so they get only the tiles on the diagonal.


def _forward(factor: Array, targets: Array) -> Array:
    """``L⁻¹ targets``."""
    out = np.empty(targets.shape, np.float32)
    for own in batches(len(factor), _TILE):
        rest = targets[own] - factor[own, : own.start] @ out[: own.start]
        out[own] = linalg.solve_triangular(factor[own, own], rest, lower=True)
    return out


def _backward(factor: Array, targets: Array) -> Array:
    """``L⁻ᵀ targets``."""
    out = np.empty(targets.shape, np.float32)
    for own in batches(len(factor), _TILE)[::-1]:
        rest = targets[own] - factor[own.stop :, own].T @ out[own.stop :]
        out[own] = linalg.solve_triangular(factor[own, own].T, rest)
    return out


def _by_columns(call: Callable[[Array], Array], targets: Array) -> Array:
    return np.hstack(
        parallel_map(lambda some: call(targets[:, some]), batches(targets.shape[1], 128))
    )

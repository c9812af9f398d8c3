"""The Gaussian kernel matrix of a training set, stored if it fits and recomputed if not."""

from functools import partial

import numpy as np
from scipy import sparse

from sketchseek import Array, batches, kernel, parallel_map, progress

from ..numerics import exp

_BLOCK = 768
# Past this γ‖x‖², float32 rounding in ‖x‖² − 2 x·y + ‖y‖² would show in the kernel.
_FLOAT32_REACH = 100


class GaussianKernel:
    """``K(x, y) = exp(−γ ‖x − y‖²)`` against fixed, roughly centred points."""

    def __init__(self, points: Array, half_norms: Array, gamma: float) -> None:
        self.points, self.half_norms, self.gamma = points, half_norms, gamma

    @classmethod
    def around(cls, centred: Array, gamma: float) -> GaussianKernel:
        """In float32, where that is exact enough."""
        norms = np.einsum("ij,ij->i", centred, centred)
        dtype = np.float32 if gamma * norms.max() < _FLOAT32_REACH else np.float64
        points: Array = centred.astype(dtype, copy=False)
        return cls(points, np.einsum("ij,ij->i", points, points) / 2, gamma)

    def among(self, members: Array) -> GaussianKernel:
        return GaussianKernel(self.points[members], self.half_norms[members], self.gamma)

    def whole(self) -> Array:
        """``K(points, points)`` in float32."""
        matrix = np.empty((len(self.points), len(self.points)), np.float32)
        blocks = batches(len(matrix), min(_BLOCK, len(matrix) // 6 + 64))

        def fill(pair: tuple[slice, slice]) -> None:
            rows, columns = pair
            block = self.between(rows, self.points[columns])
            matrix[rows, columns] = block
            matrix[columns, rows] = block.T

        parallel_map(fill, [(a, b) for index, a in enumerate(blocks) for b in blocks[index:]])
        return matrix

    def between(self, rows: slice | Array, others: Array) -> Array:
        """``K(points[rows], others)``, in float64 if either side is."""
        products: Array = self.points[rows] @ others.T
        halves = np.einsum("ij,ij->i", others, others) / 2
        if products.dtype == np.float32:
            _exponentiate(products, self.half_norms[rows], halves, np.float32(2 * self.gamma))
            return products
        products -= self.half_norms[rows, None] + halves
        return np.asarray(np.exp(2 * self.gamma * np.minimum(products, 0)))

    def expand(self, weights: sparse.csr_array, others: Array) -> Array:
        """``weights @ K(points, others)``, in blocks that stay in the cache."""
        by_point = weights.tocsc()
        used = np.flatnonzero(np.diff(by_point.indptr))
        everything = len(used) == len(self.points)
        out = np.zeros((weights.shape[0], len(others)), np.result_type(self.points, others))

        def fill(columns: slice) -> None:
            sums = np.zeros_like(out[:, columns], order="C")
            step = _BLOCK * _BLOCK // sums.shape[1]
            for part in batches(len(used), step):
                block = self.between(part if everything else used[part], others[columns])
                _add_weighted(by_point, used[part], block, sums)
            out[:, columns] = sums

        parallel_map(fill, batches(len(others), 384))
        return out


class Gram:
    """The two things that a solver needs of the kernel matrix."""

    def __init__(self, gaussian: GaussianKernel, max_bytes: float) -> None:
        self.gaussian, self.max_bytes = gaussian, max_bytes
        self.count = len(gaussian.points)
        self.stored = gaussian.whole() if 4 * self.count**2 <= max_bytes else None

    def rows(self, members: Array) -> tuple[Array, Array, Array, Array]:
        """The members' own matrix, which of its rows are filled in, and where the others are."""
        if self.stored is None:
            own = self.gaussian.among(members).whole()
            return own, np.ones(len(members), np.bool_), own, members
        own = np.empty((len(members), len(members)), np.float32)
        return own, np.zeros(len(members), np.bool_), self.stored, members

    def times(self, weights: sparse.csr_array) -> Array:
        """``weights @ K``, for sparse weights."""
        by_point = weights.tocsc()
        if self.stored is None:
            return self._times_recomputed(by_point)
        stored, out = self.stored, np.zeros((weights.shape[0], self.count), np.float32)

        def fill(columns: slice) -> None:
            sums = np.zeros_like(out[:, columns], order="C")
            _add_stored(
                by_point.indptr, by_point.indices, by_point.data, stored, columns.start, sums
            )
            out[:, columns] = sums

        parallel_map(fill, batches(self.count, 1024))
        return out

    def _times_recomputed(self, weights: sparse.csc_array) -> Array:
        """Each block of the matrix also serves as its mirror image across the diagonal."""
        is_idle = np.diff(weights.indptr) == 0
        order = np.argsort(is_idle, kind="stable")
        gaussian, blocks = self.gaussian.among(order), batches(self.count, _BLOCK)
        used = -(-(self.count - is_idle.sum()) // _BLOCK)
        sums = [np.zeros((weights.shape[0], len(order[b])), gaussian.points.dtype) for b in blocks]

        def cross(own: int, others: range) -> Array:
            mirrored = np.zeros_like(sums[own])
            for other in others:
                block = gaussian.between(blocks[own], gaussian.points[blocks[other]])
                _add_weighted(weights, order[blocks[own]], block, sums[other])
                if own < other < used:
                    _add_weighted(weights, order[blocks[other]], block.T.copy(), mirrored)
            return mirrored

        with progress("Comparing examples", used * (2 * len(blocks) - used + 1) // 2) as advance:
            for own in range(used):
                later = range(own, len(blocks))
                shares = [later[part] for part in batches(len(later), len(later) // 64 + 1)]
                sums[own] += sum(parallel_map(partial(cross, own), shares))
                advance(len(later))
        return np.hstack(sums).take(np.argsort(order), axis=1)


def _add_weighted(weights: sparse.csc_array, points: Array, block: Array, sums: Array) -> None:
    """``sums += weights[:, points] @ block``."""
    _add_rows(weights.indptr, weights.indices, weights.data, points, block, sums)


@kernel
def _exponentiate(products: Array, row_halves: Array, halves: Array, scale: np.float32) -> None:
    for index in range(len(products)):
        row, own = products[index], row_halves[index]
        for column in range(len(row)):
            row[column] = exp(min((row[column] - own - halves[column]) * scale, np.float32(0)))


@kernel
def _add_rows(
    starts: Array, targets: Array, weights: Array, points: Array, block: Array, sums: Array
) -> None:
    for index in range(len(points)):
        row = block[index]
        for entry in range(starts[points[index]], starts[points[index] + 1]):
            total, weight = sums[targets[entry]], sums.dtype.type(weights[entry])
            for column in range(len(total)):
                total[column] += weight * row[column]


@kernel
def _add_stored(
    starts: Array, targets: Array, weights: Array, matrix: Array, first: int, sums: Array
) -> None:
    for point in range(len(matrix)):
        row = matrix[point, first:]
        for entry in range(starts[point], starts[point + 1]):
            total, weight = sums[targets[entry]], sums.dtype.type(weights[entry])
            for column in range(len(total)):
                total[column] += weight * row[column]

"""The Gaussian kernel matrix of a training set, stored if it fits and recomputed if not."""

import numpy as np
from scipy import sparse

from sketchseek import Array, batches, kernel, parallel_map

from ..numerics import exp_in_place

_BLOCK = 768
# Past this γ‖x‖², float32 rounding in ‖x‖² − 2 x·y + ‖y‖² would show in the kernel.
_FLOAT32_REACH = 100


class GaussianKernel:
    """``K(x, y) = exp(−γ ‖x − y‖²)`` against fixed, roughly centred points."""

    def __init__(self, points: Array, half_norms: Array, gamma: float) -> None:
        self.points, self.half_norms, self.gamma = points, half_norms, gamma

    @classmethod
    def around(cls, centred: Array, gamma: float) -> "GaussianKernel":
        """In float32, where that is exact enough."""
        norms = np.einsum("ij,ij->i", centred, centred)
        dtype = np.float32 if gamma * norms.max() < _FLOAT32_REACH else np.float64
        points: Array = centred.astype(dtype, copy=False)
        return cls(points, np.einsum("ij,ij->i", points, points) / 2, gamma)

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
                _add_rows(by_point.indptr, by_point.indices, by_point.data, used[part], block, sums)
            out[:, columns] = sums

        parallel_map(fill, batches(len(others), 384))
        return out


class Gram:
    """The two things that a solver needs of the kernel matrix."""

    def __init__(self, gaussian: GaussianKernel, max_bytes: float) -> None:
        self.gaussian = gaussian
        self.count = len(gaussian.points)
        self.stored = self._whole() if 4 * self.count**2 <= max_bytes else None

    def submatrix(self, members: Array) -> tuple[Array, Array]:
        """A float32 matrix, and the positions of ``members`` in its rows and columns."""
        if self.stored is not None:
            return self.stored, members
        block = self.gaussian.between(members, self.gaussian.points[members])
        return block.astype(np.float32, copy=False), np.arange(len(members))

    def times(self, weights: sparse.csr_array) -> Array:
        """``weights @ K``, for sparse weights."""
        if self.stored is None:
            return self.gaussian.expand(weights, self.gaussian.points)
        stored, by_point = self.stored, weights.tocsc()
        out = np.zeros((weights.shape[0], self.count), np.float32)

        def fill(columns: slice) -> None:
            sums = np.zeros_like(out[:, columns], order="C")
            _add_stored(
                by_point.indptr, by_point.indices, by_point.data, stored, columns.start, sums
            )
            out[:, columns] = sums

        parallel_map(fill, batches(self.count, 1024))
        return out

    def _whole(self) -> Array:
        matrix = np.empty((self.count, self.count), np.float32)
        blocks = batches(self.count, _BLOCK)

        def fill(pair: tuple[slice, slice]) -> None:
            rows, columns = pair
            block = self.gaussian.between(rows, self.gaussian.points[columns])
            matrix[rows, columns] = block
            matrix[columns, rows] = block.T

        parallel_map(fill, [(a, b) for index, a in enumerate(blocks) for b in blocks[index:]])
        return matrix


@kernel
def _exponentiate(products: Array, row_halves: Array, halves: Array, scale: np.float32) -> None:
    for index in range(len(products)):
        row, own = products[index], row_halves[index]
        for column in range(len(row)):
            row[column] = min((row[column] - own - halves[column]) * scale, np.float32(0))
    exp_in_place(products.reshape(-1))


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

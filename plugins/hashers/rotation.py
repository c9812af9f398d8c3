"""Iterative quantization: Gong and Lazebnik 2011."""

import numpy as np
lazy from scipy import linalg

from sketchseek import Array


def random_rotation(dimensions: int, bits: int, seed: int) -> Array:
    """Orthonormal rows. With more bits than dimensions, each dimension spreads over several."""
    draws = np.random.default_rng(seed).standard_normal((bits, dimensions))
    return np.ascontiguousarray(linalg.qr(draws, mode="economic")[0].T, np.float32)


def itq_rotation(points: Array, bits: int, iterations: int, seed: int) -> Array:
    """The R that locally minimises ``‖sgn(VR) − VR‖`` for centred points V.

    It alternates between the codes and the rotation that best fits them (Siddiquie 2014, eq. 5).
    """
    values = np.ascontiguousarray(points, np.float32)
    rotation = random_rotation(values.shape[1], bits, seed)
    previous = None
    for _ in range(iterations):
        signs = np.copysign(np.float32(1), values @ rotation)
        if previous is not None and np.array_equal(signs, previous):
            break
        rotation, previous = _nearest_rotation(values.T @ signs), signs
    return rotation


def whitened_itq(points: Array, whitening: float, bits: int, iterations: int, seed: int) -> Array:
    """ITQ after each component is divided by its standard deviation to the power ``whitening``."""
    spreads = points.std(axis=0)
    scales = np.where(spreads > 0, spreads, 1) ** np.float32(-whitening)
    return np.asarray(scales[:, None] * itq_rotation(points * scales, bits, iterations, seed), "f")


def _nearest_rotation(matrix: Array) -> Array:
    """``U Vᵀ`` of the singular value decomposition, by way of the cheaper symmetric one."""
    wide = matrix.astype(np.float64)
    squares, basis = np.linalg.eigh(wide @ wide.T)
    if squares[0] > 1e-11 * squares[-1]:
        return np.asarray((basis / np.sqrt(squares)) @ (basis.T @ wide), np.float32)
    left, _, right = np.linalg.svd(wide, full_matrices=False)
    return np.asarray(left @ right, np.float32)

"""k-means for visual vocabularies. The result does not depend on the number of threads."""

from functools import partial

import numpy as np

from sketchseek import Array, batches, kernel, parallel_map, progress

from ..numerics import first_largest

_POINTS_PER_CENTRE = 16
_LEAST_STEPS = 64
# Step t keeps t / (t + this) of the sums so far, until the last share of the steps keeps them all.
_FORGETTING, _SETTLING = 30, 0.2


def kmeans(points: Array, count: int, seed: int) -> Array:
    """``count`` centres with a small squared distance from the points to their nearest.

    Mini-batch k-means that forgets: a centre is the mean of the points that it was recently given.
    Those from when it stood elsewhere do not hold it back, so one pass over many points is enough.
    """
    rng = np.random.default_rng(seed)
    order, size = rng.permutation(len(points)), min(_POINTS_PER_CENTRE * count, len(points))
    steps = max(-(-len(points) // size), _LEAST_STEPS)
    centres = _spread_out(points[order[-size:]], rng.random(count)).astype(np.float32)
    sums = np.zeros((count, points.shape[1] + 1))
    with progress("Building the vocabulary", steps) as advance:
        for step in range(steps):
            if step < (1 - _SETTLING) * steps:
                sums *= step / (step + _FORGETTING)
            chosen = order.take(np.arange(step * size, (step + 1) * size), mode="wrap")
            assign = partial(_assigned, points, centres, half_norms(centres))
            for part, nearest in parallel_map(assign, [chosen[n] for n in batches(size, 1024)]):
                _accumulate(part, nearest, sums)
            np.divide(sums[:, :-1], sums[:, -1:], out=centres, where=sums[:, -1:] > 0)
            advance()
    return centres


def half_norms(centres: Array) -> Array:
    """``x · μ − ‖μ‖² / 2`` orders centres as ``−‖x − μ‖²`` does; this is its second term."""
    return np.asarray(np.einsum("ij,ij->i", centres, centres) / 2)


@kernel
def nearest_centres(products: Array, halves: Array) -> Array:
    """For each row of ``points @ centres.T``, the nearest centre. Spoils ``products``."""
    nearest = np.empty(len(products), np.int64)
    for index in range(len(products)):
        row = products[index]
        for centre in range(len(row)):
            row[centre] -= halves[centre]
        nearest[index] = first_largest(row)
    return nearest


def _assigned(points: Array, centres: Array, halves: Array, chosen: Array) -> tuple[Array, Array]:
    """Some points, and the nearest centre of each. Their products stay in the level 2 cache."""
    part = points.take(chosen, axis=0)
    nearest = [nearest_centres(part[rows] @ centres.T, halves) for rows in batches(len(part), 256)]
    return part, np.concatenate(nearest)


@kernel
def _accumulate(points: Array, nearest: Array, sums: Array) -> None:
    for index in range(len(points)):
        total = sums[nearest[index]]
        for axis in range(points.shape[1]):
            total[axis] += points[index, axis]
        total[-1] += 1


@kernel
def _spread_out(points: Array, draws: Array) -> Array:
    """k-means++: pick each centre with a chance in proportion to its squared distance."""
    chosen = np.zeros(len(draws), np.int64)
    distances = np.full(len(points), 1e30)
    for number in range(1, len(draws)):
        last, total = points[chosen[number - 1]], 0.0
        for index in range(len(points)):
            distance = np.float32(0)
            for axis in range(len(last)):
                distance += (points[index, axis] - last[axis]) ** 2
            distances[index] = min(distances[index], distance)
            total += distances[index]
        pick, left = 0, draws[number] * total - distances[0]
        while left > 0 and pick < len(points) - 1:
            pick += 1
            left -= distances[pick]
        chosen[number] = pick
    return points[chosen]

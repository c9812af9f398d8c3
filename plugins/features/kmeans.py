"""k-means for visual vocabularies. The result does not depend on the number of threads."""

import numpy as np

from sketchseek import Array, batches, kernel, parallel_map, progress

from ..numerics import first_largest

# Lloyd iterations on ever larger random shares of the points: the early ones move the centres
# furthest and need the fewest points.
_SCHEDULE = ((1 / 64, 12), (1 / 16, 12), (1 / 4, 6), (1, 2))
_MIN_POINTS_PER_CENTRE = 30


def kmeans(points: Array, count: int, seed: int) -> Array:
    """``count`` centres that locally minimise the squared distance from points to their nearest."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(points))
    sizes = [
        max(int(share * len(points)), _MIN_POINTS_PER_CENTRE * count) for share, _ in _SCHEDULE
    ]
    centres = _spread_out(points[order[: sizes[0]]], rng.random(count))
    total = sum(size * rounds for size, (_, rounds) in zip(sizes, _SCHEDULE, strict=True))
    with progress("Building the vocabulary", total) as advance:
        for size, (_, rounds) in zip(sizes, _SCHEDULE, strict=True):
            subset = points if size >= len(points) else points[np.sort(order[:size])]
            for _ in range(rounds):
                centres = _lloyd_step(subset, centres)
                advance(size)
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


def _lloyd_step(points: Array, centres: Array) -> Array:
    halves = half_norms(centres)

    def totals(block: slice) -> Array:
        part, sums = points[block], np.zeros((len(centres), centres.shape[1] + 1))
        for rows in batches(len(part), 512):
            _accumulate(part[rows], nearest_centres(part[rows] @ centres.T, halves), sums)
        return sums

    sums = np.sum(parallel_map(totals, batches(len(points), 8192)), axis=0)
    members = sums[:, -1:]
    return np.where(members > 0, sums[:, :-1] / np.maximum(members, 1), centres).astype(np.float32)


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

"""Hamming distances take few values, so their rankings are counted and never sorted."""

import numpy as np

from sketchseek import Array, kernel

# No code is longer. Lower scores are those of ignored candidates, which share the last place.
_MAX_BITS = 8192


def count_by_distance(scores: Array, relevant: Array) -> tuple[Array, Array]:
    """How many candidates, and how many relevant ones, each query has at each distance from 0."""
    counts = _count(np.ascontiguousarray(scores, np.int16), _as_bytes(relevant), _levels(scores))
    return counts.sum(axis=2), counts[..., 1]


def hit_ranks(scores: Array, relevant: Array) -> tuple[Array, Array]:
    """The ranks from 0 that a stable sort gives each query's hits, and how many each query has."""
    sizes, hits = count_by_distance(scores, relevant)
    ranks = np.empty(hits.sum(), np.int64)
    slots = np.cumsum(hits).reshape(hits.shape) - hits
    starts = np.cumsum(sizes, axis=1) - sizes
    _place(np.ascontiguousarray(scores, np.int16), _as_bytes(relevant), starts, slots, ranks)
    return ranks, hits.sum(axis=1)


def _levels(scores: Array) -> int:
    if (farthest := -int(scores.min(initial=0))) <= _MAX_BITS:
        return farthest + 1
    return 2 - int(scores.min(initial=0, where=scores >= -_MAX_BITS))


def _as_bytes(relevant: Array) -> Array:
    return np.ascontiguousarray(relevant, bool).view(np.uint8)


@kernel(inline=True)
def _level(score: int, levels: int) -> np.uint16:
    return min(np.uint16(-score), np.uint16(levels - 1))


@kernel
def _count(scores: Array, relevant: Array, levels: int) -> Array:
    counts = np.zeros((len(scores), levels * 2), np.int64)
    bins = np.empty(scores.shape[1], np.uint16)
    for query in range(len(scores)):
        own, row, hits = counts[query], scores[query], relevant[query]
        for item in range(len(bins)):  # apart from the counting, so that it vectorises
            bins[item] = 2 * _level(row[item], levels) + (hits[item] != 0)
        for item in range(len(bins)):
            own[bins[item]] += 1
    return counts.reshape(len(scores), levels, 2)


@kernel
def _place(scores: Array, relevant: Array, starts: Array, slots: Array, ranks: Array) -> None:
    for query in range(len(scores)):
        for item in range(scores.shape[1]):
            level = _level(scores[query, item], starts.shape[1])
            if relevant[query, item]:
                ranks[slots[query, level]] = starts[query, level]
                slots[query, level] += 1
            starts[query, level] += 1

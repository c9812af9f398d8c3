"""Grow a randomised decision tree, a level at a time, for either level of the forest.

A tree is one int32 array with a row for each node: ``threshold, first child, *test``. A point goes
to the first child if the test's response is at most the threshold, and else to the next row. A leaf
is its own first child and has a threshold that nothing passes, so a walk needs no branches.
"""

from collections.abc import Callable

import attrs
import numpy as np

from sketchseek import Array, kernel

THRESHOLD, CHILD, TEST = 0, 1, 2
_NEVER = 2**31 - 1
# More points than this hardly change which test wins at a node.
_POINTS_FOR_A_SPLIT = 1200

#: ``respond(points, tests, first, rows, out)`` writes into ``out[rows[i], k]`` the response of
#: ``points[i]``, which is ``(picture, y, x)``, to ``tests[first[i] + k]``.
Respond = Callable[[Array, Array, Array, Array, Array], None]


@attrs.frozen
class Growth:
    depth: int
    tests: int
    thresholds: int
    min_leaf: int


def balanced_points(labels: Array, count: int, balance: float, rng: np.random.Generator) -> Array:
    """Sorted ``(picture, y, x)`` rows, whose class shares follow ``frequency^(1 − balance)``."""
    sizes = np.bincount(labels.ravel())
    shares = sizes ** (1.0 - balance) * (sizes > 0)
    chances = (count * shares / shares.sum() / np.maximum(sizes, 1)).astype(np.float32)
    return np.argwhere(rng.random(labels.shape, np.float32) < chances[labels]).astype(np.int32)


def grow(
    respond: Respond,
    pool: Array,
    points: Array,
    labels: Array,
    growth: Growth,
    rng: np.random.Generator,
) -> Array:
    """Split by information gain. Each node tries a random stretch of the ``pool`` of tests."""
    levels: list[Array] = []
    classes, made, width = int(labels.max(initial=0)) + 1, 0, 1
    node = np.zeros(len(points), np.int64)
    entropies = np.arange(2 * _POINTS_FOR_A_SPLIT, dtype=np.float32)
    entropies *= np.log(np.maximum(entropies, 1))
    while width:
        level = np.zeros((width, TEST + pool.shape[1]), np.int32)
        level[:, THRESHOLD], level[:, CHILD] = _NEVER, made + np.arange(width)
        levels.append(level)
        made += width
        if len(levels) > growth.depth:
            break
        chosen, rows, starts = _draw(
            node, labels, width, 2 * growth.min_leaf, rng.random(len(node))
        )
        first = rng.integers(len(pool) - growth.tests + 1, size=width)
        # Points stay in picture order while they are read, which keeps the picture in the cache.
        responses = np.empty((len(chosen), growth.tests), np.uint16)
        respond(points[chosen], pool, first[node[chosen]], rows, responses)
        by_row = np.empty(len(chosen), np.int64)
        by_row[rows] = labels[chosen]
        picks = rng.random((width, growth.thresholds))
        best, cuts = _best_splits(
            responses, by_row, starts, classes, picks, growth.min_leaf, entropies
        )
        splits = best >= 0
        rank = np.cumsum(splits) - 1
        level[splits, THRESHOLD], level[splits, CHILD] = cuts[splits], made + 2 * rank[splits]
        level[splits, TEST:] = pool[(first + best)[splits]]

        going_on = splits[node]
        points, labels, node = points[going_on], labels[going_on], node[going_on]
        taken = np.empty((len(node), 1), np.uint16)
        respond(points, pool, (first + best)[node], np.arange(len(node)), taken)
        node, width = 2 * rank[node] + (taken[:, 0] > cuts[node]), 2 * int(splits.sum())
    return np.concatenate(levels)


def join(trees: list[Array]) -> tuple[Array, Array]:
    """The nodes of several trees in one array, and the row of each root."""
    roots = np.cumsum([0, *map(len, trees[:-1])])
    nodes = np.concatenate(trees)
    nodes[:, CHILD] += np.repeat(roots, list(map(len, trees))).astype(np.int32)
    return nodes, roots


def parents_of(nodes: Array) -> Array:
    """Each node's parent; a root is its own."""
    parents = np.arange(len(nodes))
    inner = np.flatnonzero(nodes[:, CHILD] != parents)
    parents[nodes[inner, CHILD]] = parents[nodes[inner, CHILD] + 1] = inner
    return parents


@kernel
def add_upwards(parents: Array, counts: Array) -> None:
    """Turn counts at the leaves, ``(nodes, k)``, into counts at every node."""
    for node in range(len(parents) - 1, -1, -1):
        if parents[node] != node:
            for column in range(counts.shape[1]):
                counts[parents[node], column] += counts[node, column]


@kernel
def class_distributions(parents: Array, counts: Array, weights: Array, prior: float) -> Array:
    """``P(class | node)`` from leaf counts, leaning on the parent by ``prior`` points."""
    add_upwards(parents, counts)
    out = np.full(counts.shape, 1 / counts.shape[1], np.float32)
    for node in range(len(parents)):
        total = weighted = 0.0
        for label in range(len(weights)):
            total += counts[node, label]
            weighted += counts[node, label] * weights[label]
        trust = total / (total + prior)
        for label in range(len(weights)):
            own = counts[node, label] * weights[label] / max(weighted, 1e-30)
            out[node, label] = trust * own + (1 - trust) * out[parents[node], label]
    return out


@kernel
def _draw(
    node: Array, labels: Array, width: int, min_size: int, chances: Array
) -> tuple[Array, Array, Array]:
    """The points that choose the splits, and rows for them that keep each node's together."""
    sizes, a_label = np.zeros(width, np.int64), np.zeros(width, np.int64)
    is_mixed = np.zeros(width, np.bool_)
    for point in range(len(node)):
        own = node[point]
        is_mixed[own] |= sizes[own] > 0 and a_label[own] != labels[point]
        a_label[own] = labels[point]
        sizes[own] += 1
    chosen, rows = np.empty(len(node), np.int64), np.empty(len(node), np.int64)
    starts, count = np.zeros(width + 1, np.int64), 0
    for point in range(len(node)):
        own = node[point]
        has_room = is_mixed[own] and starts[own + 1] < 2 * _POINTS_FOR_A_SPLIT - 1
        if (
            has_room
            and sizes[own] >= min_size
            and chances[point] * sizes[own] < _POINTS_FOR_A_SPLIT
        ):
            chosen[count], rows[count] = point, starts[own + 1]
            starts[own + 1] += 1
            count += 1
    for own in range(width):
        starts[own + 1] += starts[own]
    for index in range(count):
        rows[index] += starts[node[chosen[index]]]
    return chosen[:count], rows[:count], starts


@kernel
def _best_splits(
    responses: Array,
    labels: Array,
    starts: Array,
    classes: int,
    picks: Array,
    min_leaf: int,
    entropies: Array,
) -> tuple[Array, Array]:
    """Each node's best test and threshold, or -1. Thresholds are the responses of random points."""
    nodes, tests = len(picks), responses.shape[1]
    best, cuts = np.full(nodes, -1), np.zeros(nodes, np.int64)
    passed, passed_all = np.empty((classes, tests), np.uint16), np.empty(tests, np.uint16)
    cost, sizes = np.empty(tests, np.float32), np.empty(classes, np.int64)
    for node in range(nodes):
        start, count = starts[node], starts[node + 1] - starts[node]
        if count == 0:
            continue
        sizes[:] = 0
        for row in range(start, start + count):
            sizes[labels[row]] += 1
        lowest = entropies[count] - np.float32(0.1)
        for label in range(classes):
            lowest -= entropies[sizes[label]]
        for pick in picks[node]:
            thresholds = responses[start + int(pick * count)]
            passed[:] = 0
            for row in range(start, start + count):
                tally, values = passed[labels[row]], responses[row]
                for test in range(tests):
                    tally[test] += np.uint16(values[test] > thresholds[test])
            passed_all[:] = 0
            cost[:] = 0
            for label in range(classes):
                if sizes[label]:
                    tally, size = passed[label], np.uint32(sizes[label])
                    for test in range(tests):
                        passed_all[test] += tally[test]
                        cost[test] -= entropies[tally[test]] + entropies[size - tally[test]]
            for test in range(tests):
                right = passed_all[test]
                total = cost[test] + entropies[right] + entropies[count - right]
                if total < lowest and min_leaf <= right <= count - min_leaf:
                    lowest, best[node], cuts[node] = total, test, thresholds[test]
    return best, cuts

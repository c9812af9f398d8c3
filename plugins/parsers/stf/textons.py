"""Level one: trees on raw Lab patches, whose nodes are the textons."""

from functools import partial
from typing import Any, Self

import attrs
import numpy as np

from sketchseek import Array, kernel, parallel_map

from ...stored import Stored
from .lab import to_lab
from .trees import (
    CHILD,
    TEST,
    THRESHOLD,
    Growth,
    add_upwards,
    balanced_points,
    class_distributions,
    grow,
    join,
    parents_of,
)

# The trees are walked at every second pixel, and a cell of the output holds 2 × 2 such points.
STRIDE, CELL = 2, 4
# A cell's region priors add up to this, so that any rectangle's sum fits 16 bits.
PRIOR_SCALE = 100
_BANDS, _BAGGED_DEPTH = 3, 6
_POINTS_PER_TREE = 150_000


@attrs.frozen(eq=False)
class TextonForest(Stored):
    """A test is ``first pixel, second pixel, sign, mirror``, with pixels as flat offsets.

    Attributes
    ----------
    priors : float32 array, (nodes, classes)
        The class distribution at each node.
    channels : int array, (nodes,)
        The texton that counts each node's pixels for level two: its ancestor at a set depth.
    bagged : int array
        The nodes that the bag counts.
    """

    stored = ("nodes", "roots", "parents", "priors", "channels", "bagged", "depth", "radius")

    nodes: Array
    roots: Array
    parents: Array
    priors: Array
    channels: Array
    bagged: Array
    depth: int
    radius: int

    @classmethod
    def fit(
        cls,
        pictures: Array,
        labels: Array,
        classes: int,
        *,
        trees: int,
        growth: Growth,
        radius: int,
        texton_depth: int,
        seed: int,
    ) -> Self:
        """Learn from square photos, and from one label for each of their cells."""
        lab = np.stack(parallel_map(partial(_padded_lab, radius=radius), pictures))

        def one_tree(number: int) -> Array:
            rng = np.random.default_rng([seed, number])
            points = balanced_points(labels, _POINTS_PER_TREE, 1.0, rng)
            classes_there = labels[tuple(points.T)]
            points[:, 1:] = CELL * points[:, 1:] + rng.integers(CELL, size=(len(points), 2))
            pool = _random_tests(50 * growth.tests, radius, lab.shape[2], rng)
            return grow(partial(_respond, lab), pool, points, classes_there, growth, rng)

        nodes, roots = join(parallel_map(one_tree, range(trees), label="Growing texton trees"))
        parents = parents_of(nodes)

        def tally(part: int) -> Array:
            counts = np.zeros((len(nodes), classes))
            for picture, cells in zip(lab[part::8], labels[part::8], strict=True):
                leaves = _walk(picture, nodes, roots, growth.depth, radius)
                np.add.at(counts, (leaves[:, ::2, ::2], cells), 1.0)
            return counts

        counts = np.sum(parallel_map(tally, range(8)), axis=0)
        priors = class_distributions(parents, counts, 1 / np.maximum(counts.sum(axis=0), 1), 20.0)
        is_leaf, ancestors = (
            nodes[:, CHILD] == np.arange(len(nodes)),
            _ancestors_at(parents, texton_depth),
        )
        channels = np.where(is_leaf, np.searchsorted(np.unique(ancestors[is_leaf]), ancestors), 0)
        bagged = np.unique(_ancestors_at(parents, _BAGGED_DEPTH))
        return cls(nodes, roots, parents, priors, channels, bagged, growth.depth, radius)

    @property
    def channel_count(self) -> int:
        return int(self.priors.shape[1] + self.channels.max() + 1)

    def leaves(self, picture: Array) -> Array:
        """The leaf that each point reaches, ``(trees, rows, columns)``."""
        lab = _padded_lab(picture, self.radius)
        return _walk(lab, self.nodes, self.roots, self.depth, self.radius)

    def integral(self, leaves: Array) -> Array:
        """Integral images over cells, ``(rows + 1, columns + 1, priors then textons)``.

        They wrap around at 16 bits, which cancels out of the sum over a rectangle.
        """
        return _integrate(leaves, self.priors, self.channels, self.channel_count)

    def bag(self, leaves: Array) -> Array:
        """The bag of semantic textons: how much of each band passes through each upper node."""
        bands = np.array_split(leaves, _BANDS, axis=1)
        counts = np.column_stack([np.bincount(b.ravel(), minlength=len(self.nodes)) for b in bands])
        add_upwards(self.parents, counts)
        return np.asarray(counts[self.bagged].ravel() / leaves[0].size, np.float32)


def _padded_lab(picture: Array, radius: int) -> Array:
    return np.pad(to_lab(picture), ((radius, radius), (radius, radius), (0, 0)), "reflect")


def _ancestors_at(parents: Array, depth: int) -> Array:
    """A node that is no deeper than that stands for itself."""
    depths, ancestors = np.zeros(len(parents), int), np.arange(len(parents))
    for node, parent in enumerate(parents):
        depths[node] = depths[parent] + (parent != node)
        if depths[node] > depth:
            ancestors[node] = ancestors[parent]
    return ancestors


def _random_tests(count: int, radius: int, width: int, rng: np.random.Generator) -> Array:
    """Value, sum, difference and absolute difference, equally often."""
    first = rng.integers(2 * radius + 1, size=(count, 2))
    # Half of the pairs are close together and in one channel, which is what sees fine texture.
    is_close = rng.random(count) < 0.5
    close = np.clip(first + rng.integers(-2, 3, size=(count, 2)), 0, 2 * radius)
    second = np.where(is_close[:, None], close, rng.integers(2 * radius + 1, size=(count, 2)))
    channels = rng.integers(3, size=(2, count))
    channels[1, is_close] = channels[0, is_close]
    offsets = [(p @ [width, 1]) * 3 + c for p, c in zip((first, second), channels, strict=True)]
    forms = np.array([(0, 1), (1, 1), (-1, 1), (-1, -1)])[rng.integers(4, size=count)]
    return np.column_stack([*offsets, forms]).astype(np.int32)


@kernel
def _response(pixels: Array, corner: int, tests: Array, row: Any, column: int) -> int:
    first = np.int64(pixels[np.uint64(corner + tests[row, column])])
    value = first + tests[row, column + 2] * pixels[np.uint64(corner + tests[row, column + 1])]
    return int(max(value, tests[row, column + 3] * value) + 255)


@kernel
def _respond(
    lab: Array, points: Array, tests: Array, first: Array, rows: Array, out: Array
) -> None:
    pixels, side = lab.reshape(-1), lab.shape[1]
    for index in range(len(points)):
        corner = ((points[index, 0] * side + points[index, 1]) * side + points[index, 2]) * 3
        own = out[rows[index]]
        for test in range(len(own)):
            own[test] = _response(pixels, corner, tests, np.uint64(first[index] + test), 0)


@kernel
def _walk(lab: Array, nodes: Array, roots: Array, depth: int, radius: int) -> Array:
    """A whole row steps down together, so that the processor overlaps the points' look-ups."""
    pixels, side = lab.reshape(-1), lab.shape[1]
    count = (side - 2 * radius) // STRIDE
    leaves = np.empty((len(roots), count, count), np.uint32)
    for tree in range(len(roots)):
        for y in range(count):
            at, start = leaves[tree, y], STRIDE * y * side * 3
            at[:] = roots[tree]
            for _ in range(depth):
                for x in range(count):
                    node = at[x]
                    response = _response(pixels, start + STRIDE * 3 * x, nodes, node, TEST)
                    at[x] = nodes[node, CHILD] + (response > nodes[node, THRESHOLD])
    return leaves


@kernel
def _integrate(leaves: Array, priors: Array, channels: Array, count: int) -> Array:
    trees, cells, classes = len(leaves), leaves.shape[1] // 2, priors.shape[1]
    integral = np.zeros((cells + 1, cells + 1, count), np.uint16)
    prior, running = np.empty(classes, np.float32), np.empty(count, np.uint16)
    scale = np.float32(PRIOR_SCALE / (4 * trees))
    for y in range(cells):
        running[:] = 0
        for x in range(cells):
            prior[:] = 0
            for tree in range(trees):
                a, b = leaves[tree, 2 * y, 2 * x], leaves[tree, 2 * y, 2 * x + 1]
                c, d = leaves[tree, 2 * y + 1, 2 * x], leaves[tree, 2 * y + 1, 2 * x + 1]
                for leaf in (a, b, c, d):
                    running[classes + channels[leaf]] += np.uint16(1)
                for k in range(classes):
                    prior[k] += priors[a, k] + priors[b, k] + priors[c, k] + priors[d, k]
            for k in range(classes):
                running[k] += np.uint16(prior[k] * scale + np.float32(0.5))
            above, here = integral[y, x + 1], integral[y + 1, x + 1]
            for channel in range(count):
                here[channel] = above[channel] + running[channel]
    return integral

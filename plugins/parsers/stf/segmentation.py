"""Level two: trees on rectangle counts of textons and region priors."""

from functools import partial
from typing import Any, Self

import attrs
import numpy as np
from PIL import Image

from sketchseek import Array, kernel, parallel_map, progress

from ...stored import Stored
from .textons import PRIOR_SCALE, TextonForest
from .trees import (
    CHILD,
    TEST,
    THRESHOLD,
    Growth,
    balanced_points,
    class_distributions,
    grow,
    join,
    parents_of,
)

_MAX_RECTANGLE = int(np.sqrt(2**16 / PRIOR_SCALE))
# A rectangle is tried on this many neighbouring channels, which share its cache lines.
_RUN = 8
# Photos are dealt into this many folds, and each group of trees leaves one of them out.
_FOLDS = 4
_PICTURES_PER_GROUP = 900
_BALANCE = 0.75
_TURNS = ((0, 0), (1, 1), (0, 1), (1, 0))


@attrs.frozen(eq=False)
class SegmentationForest(Stored):
    """A test is ``top, left, bottom, right, channel``, in cells from the one being classified."""

    stored = ("nodes", "roots", "distributions", "depth")

    nodes: Array
    roots: Array
    distributions: Array
    depth: int

    @classmethod
    def fit(
        cls,
        textons: TextonForest,
        pictures: Array,
        labels: Array,
        *,
        trees: int,
        growth: Growth,
        points: int,
        seed: int,
    ) -> tuple[Self, Array]:
        """The forest, and for each picture which of its trees never saw it."""
        folds = np.random.default_rng(seed).permutation(len(pictures)) % _FOLDS
        tree_folds = np.sort(np.arange(trees) % _FOLDS)
        grown = []
        with progress("Growing segmentation trees", trees) as advance:
            for fold in np.unique(tree_folds):
                seen = np.flatnonzero(folds != fold) if len(pictures) > 1 else np.zeros(1, int)
                integrals, cells = _varied(textons, pictures, labels, seen, [seed, fold])
                one_tree = partial(_one_tree, textons, integrals, cells, growth, points)
                numbers = np.flatnonzero(tree_folds == fold)
                grown += parallel_map(one_tree, [[seed, fold, number] for number in numbers])
                del integrals, one_tree
                advance(len(numbers))
        nodes, roots = join([nodes for nodes, _ in grown])
        distributions = np.concatenate([distributions for _, distributions in grown])
        return cls(nodes, roots, distributions, growth.depth), folds[:, None] == tree_folds

    def predict(self, integral: Array, trees: Array | None = None) -> Array:
        """The mean class distribution of some or all of the trees, ``(rows, columns, classes)``."""
        roots = self.roots if trees is None or not trees.any() else self.roots[trees]
        leaves = _walk(integral, self.nodes, roots, self.depth)
        return _average(leaves, self.distributions, len(integral) - 1)


def _varied(
    textons: TextonForest, pictures: Array, labels: Array, seen: Array, seed: list[int]
) -> tuple[Array, Array]:
    """Integral images and labels of randomly mirrored, cropped and relit copies of pictures."""
    order = np.random.default_rng(seed).permutation(seen)
    sources = np.resize(order, min(_PICTURES_PER_GROUP, 4 * len(seen)))
    size, cells = pictures.shape[1], labels.shape[1]
    integrals = np.empty((len(sources), cells + 1, cells + 1, textons.channel_count), np.uint16)
    varied = np.empty((len(sources), cells, cells), labels.dtype)

    def vary(index: int) -> None:
        rng = np.random.default_rng([*seed, index])
        picture, truth = pictures[sources[index]], labels[sources[index]]
        if index >= len(seen):
            extent = rng.integers(round(0.75 * cells), cells + 1, size=2)
            corner = rng.integers(cells - extent + 1)
            box = tuple(np.concatenate([corner, corner + extent]) * size / cells)
            image = Image.fromarray(picture).resize((size, size), Image.Resampling.BICUBIC, box)
            gamma = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.03, (3, 1)))
            picture = np.asarray(image.point((255 * np.linspace(0, 1, 256) ** gamma).ravel()))
            x, y = (corner + (np.arange(cells)[:, None] + 0.5) * extent / cells).astype(int).T
            truth = truth[np.ix_(y, x)]
        if rng.random() < 0.5:
            picture, truth = picture[:, ::-1], truth[:, ::-1]
        integrals[index], varied[index] = textons.integral(textons.leaves(picture)), truth

    parallel_map(vary, range(len(sources)))
    return integrals, varied


def _one_tree(
    textons: TextonForest,
    integrals: Array,
    labels: Array,
    growth: Growth,
    count: int,
    seed: list[int],
) -> tuple[Array, Array]:
    rng, classes = np.random.default_rng(seed), textons.priors.shape[1]
    points = balanced_points(labels, min(count, labels.size // 8), _BALANCE, rng)
    pool = _random_tests(50 * growth.tests, labels.shape[1], classes, integrals.shape[3], rng)
    nodes = grow(partial(_respond, integrals), pool, points, labels[tuple(points.T)], growth, rng)
    # The leaves are filled from a dense grid, not only from the points that shaped them.
    root = np.zeros(1, np.int64)
    leaves = np.stack([_walk(integral, nodes, root, growth.depth)[0] for integral in integrals])
    pairs = leaves.astype(np.int64) * classes + labels[:, ::2, ::2]
    counts = np.bincount(pairs.ravel(), minlength=len(nodes) * classes).reshape(-1, classes)
    weights = np.maximum(counts.sum(axis=0), 1) ** -_BALANCE
    return nodes, class_distributions(parents_of(nodes), counts.astype(np.float64), weights, 5.0)


def _random_tests(
    count: int, cells: int, classes: int, channels: int, rng: np.random.Generator
) -> Array:
    """Rectangles at all scales: small ones close by, and large ones far off."""
    runs = -(-count // _RUN)
    scale = np.exp(rng.uniform(np.log(2), np.log(max(0.8 * cells, 2)), (runs, 1)))
    sides = np.clip(np.rint(scale * rng.uniform(0.3, 1.2, (runs, 2))), 1, _MAX_RECTANGLE)
    corners = np.rint(scale * rng.normal(0, 0.3, (runs, 2)) - (sides - 1) / 2)
    rectangles = np.repeat(np.hstack([corners, corners + sides]), _RUN, axis=0)
    steps = rng.integers(classes * channels, size=(runs, 1)) + np.arange(_RUN)
    on_priors = rng.random((runs, 1)) < 0.4
    tried = np.where(on_priors, steps % classes, classes + steps % (channels - classes))
    return np.column_stack([rectangles, tried.ravel()]).astype(np.int32)


@kernel
def _response(
    sums: Array, side: int, channels: int, y: Any, x: Any, tests: Array, row: Any, column: int
) -> int:
    """The sum over the part of a rectangle that is inside the picture."""
    top = min(max(y + tests[row, column], 0), side - 1) * side
    left = min(max(x + tests[row, column + 1], 0), side - 1)
    bottom = min(max(y + tests[row, column + 2], 0), side - 1) * side
    right = min(max(x + tests[row, column + 3], 0), side - 1)
    channel = tests[row, column + 4]
    total = (
        sums[np.uint64((bottom + right) * channels + channel)]
        - sums[np.uint64((bottom + left) * channels + channel)]
        - sums[np.uint64((top + right) * channels + channel)]
        + sums[np.uint64((top + left) * channels + channel)]
    )
    return int(np.int64(np.uint16(total)))


@kernel
def _respond(
    integrals: Array, points: Array, tests: Array, first: Array, rows: Array, out: Array
) -> None:
    _, side, _, channels = integrals.shape
    for index in range(len(points)):
        sums, own = integrals[points[index, 0]].reshape(-1), out[rows[index]]
        y, x = np.int64(points[index, 1]), np.int64(points[index, 2])
        for test in range(len(own)):
            row = np.uint64(first[index] + test)
            own[test] = _response(sums, side, channels, y, x, tests, row, 0)


@kernel
def _walk(integral: Array, nodes: Array, roots: Array, depth: int) -> Array:
    """Each tree visits one cell of every 2 × 2, and the trees take turns at which."""
    side, _, channels = integral.shape
    sums, count = integral.reshape(-1), side // 2
    leaves = np.empty((len(roots), count, count), np.uint32)
    for tree in range(len(roots)):
        down, across = _TURNS[tree % 4]
        for y in range(count):
            at, row = leaves[tree, y], 2 * y + down
            at[:] = roots[tree]
            for _ in range(depth):
                for x in range(count):
                    node = at[x]
                    found = _response(sums, side, channels, row, 2 * x + across, nodes, node, TEST)
                    at[x] = nodes[node, CHILD] + (found > nodes[node, THRESHOLD])
    return leaves


@kernel
def _average(leaves: Array, distributions: Array, cells: int) -> Array:
    """The mean over the trees, each interpolated between the cells that it visited."""
    trees, count, classes = len(leaves), leaves.shape[1], distributions.shape[1]
    votes = np.zeros((cells + 3, (cells + 3) * classes), np.float32)
    for tree in range(trees):
        down, across = _TURNS[tree % 4]
        for y in range(count):
            for x in range(count):
                own = votes[2 * y + down + 1, (2 * x + across + 1) * classes :]
                for label in range(classes):
                    own[label] += distributions[leaves[tree, y, x], label]
    mean, line = np.empty((cells, cells, classes), np.float32), np.empty_like(votes[0])
    for y in range(cells):
        for index in range(len(line)):
            line[index] = (
                votes[y, index] + votes[y + 2, index] + votes[y + 1, index] * np.float32(2)
            )
        for x in range(cells):
            own, near, total = mean[y, x], line[x * classes :], np.float32(0)
            for label in range(classes):
                own[label] = (
                    near[label] + near[2 * classes + label] + near[classes + label] * np.float32(2)
                )
                total += own[label]
            for label in range(classes):
                own[label] /= total
    return mean

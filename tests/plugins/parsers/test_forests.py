from itertools import cycle, product

import numpy as np
import pytest
from scipy.stats import entropy
from skimage.color import rgb2lab
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict

import sketchseek
from sketchseek import Layout, create
from sketchseek_plugins.parsers.colours import COLOURS, colour_masks
from sketchseek_plugins.parsers.stf.gradients import gradient_histograms
from sketchseek_plugins.parsers.stf.lab import to_lab
from sketchseek_plugins.parsers.stf.trees import CHILD, TEST, THRESHOLD, Growth, grow
from sketchseek_plugins.regression import RIDGES, fit_kernel_ridge, fit_logistic
from tests.searching import pixels


@pytest.fixture(scope="module")
def segmenter(retriever):
    return retriever.steps["image"].segmenters_[0]


@pytest.fixture(scope="module")
def picture(scenes):
    return np.ascontiguousarray(scenes.database[0].photo()[20:120, :100])


def descend(nodes, node, respond):
    while nodes[node, CHILD] != node:
        node = nodes[node, CHILD] + (respond(*nodes[node, TEST:].tolist()) > nodes[node, THRESHOLD])
    return node


def test_lab_matches_scikit_image():
    photo = np.random.default_rng(0).integers(256, size=(99, 99, 3), dtype=np.uint8)
    np.testing.assert_allclose(
        to_lab(photo), rgb2lab(photo) * [2.55, 1, 1] + [0, 128, 128], atol=1.3
    )


def test_level_one_applies_the_four_patch_tests(segmenter, picture):
    forest, used = segmenter.textons, set()
    lab = np.pad(to_lab(picture), ((7, 7), (7, 7), (0, 0)), "reflect").astype(int)
    leaves = forest.leaves(picture)
    for y, x in np.random.default_rng(0).integers(50, size=(60, 2)):

        def respond(first, second, *form, patch=lab[2 * y : 2 * y + 15, 2 * x : 2 * x + 15]):
            a, b = (patch[np.unravel_index(offset, lab.shape)] for offset in (first, second))
            used.add(form)
            return 255 + {(0, 1): a, (1, 1): a + b, (-1, 1): a - b, (-1, -1): abs(a - b)}[form]

        assert [descend(forest.nodes, root, respond) for root in forest.roots] == [*leaves[:, y, x]]
    assert len(used) == 4


def test_level_two_counts_textons_and_priors_in_rectangles(segmenter, picture):
    textons, forest = segmenter.textons, segmenter.forest
    leaves = textons.leaves(picture)
    by_cell = leaves.reshape(3, 25, 2, 25, 2)
    priors = np.rint(100 * textons.priors[by_cell].mean(axis=(0, 2, 4)))
    counts = np.eye(textons.channels.max() + 1)[textons.channels[by_cell]].sum(axis=(0, 2, 4))
    cells, fast = np.dstack([priors, counts]), forest.predict(textons.integral(leaves))

    def distribution(root, y, x):
        def respond(top, left, bottom, right, channel):
            rows, columns = np.maximum([[y + top, y + bottom], [x + left, x + right]], 0)
            return cells[slice(*rows), slice(*columns), channel].sum()

        return forest.distributions[descend(forest.nodes, root, respond)]

    for y, x in np.random.default_rng(0).integers(1, 24, size=(30, 2)):
        expected = [
            distribution(root, y + dy, x + dx) * (2 - abs(dy)) * (2 - abs(dx)) / 4
            for root, turn in zip(forest.roots, cycle([(0, 0), (1, 1), (0, 1), (1, 0)]))
            for dy, dx in product((-1, 0, 1), repeat=2)
            if ((y + dy) % 2, (x + dx) % 2) == turn
        ]
        np.testing.assert_allclose(
            fast[y, x], np.sum(expected, axis=0) / np.sum(expected), atol=1e-5
        )


def test_a_split_has_the_highest_information_gain():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=900)
    values = (rng.random((900, 30)) < rng.random((4, 30))[labels]).astype(np.uint16)

    def respond(points, tests, first, rows, out):
        out[rows] = values[points, tests[first[:, None] + np.arange(out.shape[1]), 0]]

    tree = grow(
        respond, np.arange(30)[:, None], np.arange(900)[:, None], labels, Growth(1, 30, 40, 1), rng
    )
    costs = [
        sum(s.sum() * entropy(np.bincount(labels[s])) for s in (v > 0, v == 0)) for v in values.T
    ]
    assert tree[0, TEST] == np.argmin(costs)


def test_gradient_histograms_follow_the_direction_of_stripes():
    y, x = np.mgrid[:80, :80]
    for step in range(8):
        angle = np.pi * step / 8
        wave = 128 + 99 * np.sin((x * np.cos(angle) + y * np.sin(angle)) / 4)
        found = gradient_histograms(np.dstack([wave] * 3).astype(np.uint8))
        assert found.reshape(-1, 8).sum(axis=0).argmax() == step


def test_kernel_ridge_leave_one_out_errors_are_those_of_refitting():
    points, targets = np.random.default_rng(0).normal(size=(2, 20, 3))
    kernel = rbf_kernel(points)
    refits = [
        targets
        - cross_val_predict(KernelRidge(ridge, kernel="precomputed"), kernel, targets, cv=20)
        for ridge in RIDGES
    ]
    np.testing.assert_allclose(
        fit_kernel_ridge(kernel, targets)[1], min(refits, key=np.linalg.norm)
    )


def test_unseen_scenes_are_segmented_with_their_attributes(retriever, scenes):
    found = Layout.unpack(retriever.representation.encode(pixels(scenes.queries)))
    true = [scenes.layout(scene, retriever.representation.coded_, 25) for scene in scenes.queries]
    assert np.mean([a.labels() == b.labels() for a, b in zip(found, true, strict=True)]) > 0.93
    for index, name in enumerate(retriever.representation.coded_.attributes):
        a, b = (
            np.array([one.attribute_masks[index] > 0.5 for one in side]) for side in (found, true)
        )
        assert (a & b).sum() / (a | b).sum() > 0.6, name


def test_training_photos_are_segmented_by_trees_that_never_saw_them():
    """With random labels, only memorising can beat chance."""
    rng = np.random.default_rng(0)
    photos, labels = rng.integers(256, size=(60, 1, 1, 3), dtype=np.uint8), rng.integers(2, size=60)
    scenes = [
        sketchseek.Scene(str(n), photos[n].copy, np.full((1, 1), labels[n]).copy) for n in range(60)
    ]
    data, names = sketchseek.SceneSet(["a", "b"], scenes), sketchseek.Vocabulary(["a", "b"])
    examples = sketchseek.Examples(names, scenes, [data.layout(scene, names) for scene in scenes])
    forest = create("converter", "stf", size=32, texton_depth=1, texton_trees=8, trees=8)
    held_out = [layout.labels()[0, 0] for layout in forest.fit_convert(examples)]
    remembered = [forest.convert(photo)[0].labels()[0, 0] for photo in photos]
    assert np.mean(remembered == labels) > np.mean(held_out == labels)


EXAMPLES = {
    "black": (15, 15, 20), "blue": (40, 80, 200), "brown": (120, 75, 35), "grey": (128, 130, 132),
    "green": (50, 140, 60), "orange": (245, 140, 20), "pink": (250, 160, 190),
    "purple": (120, 40, 160), "red": (200, 25, 30), "white": (245, 245, 240),
    "yellow": (240, 220, 40),
}  # fmt: skip


@pytest.mark.parametrize("name", COLOURS)
def test_basic_colours_are_named(name):
    assert colour_masks(np.full((4, 4, 3), EXAMPLES[name], np.uint8), 4)[COLOURS.index(name)] == 1


def test_logistic_fit_matches_scikit_learn_and_takes_one_class():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 2))
    y = x @ [1, -2] + rng.logistic(size=500) > 1
    peer = LogisticRegression(C=1e6).fit(x, y)
    expected = [*peer.coef_[0], *peer.intercept_]
    np.testing.assert_allclose(fit_logistic(x, y, [0, 0, 0], 1e-6), expected, atol=0.01)
    assert fit_logistic(x, np.ones(500), [0, 0, 0])[-1] > 3

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, balanced_accuracy_score

from sketchseek import Layout, Rankings, Vocabulary, create
from sketchseek_plugins.relevance import layout as relevance


def measure(name, scores, relevant, **params):
    rankings = Rankings(np.array([scores], float), np.array([relevant]))
    return create("metric", name, **params).per_query(rankings)[0]


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=6))
def test_ties_give_the_mean_over_all_their_orders(rows):
    scores, relevant = map(np.array, zip(*rows, strict=True))
    if not relevant.any():
        assert np.isnan(
            [measure("map", scores, relevant), measure("precision", scores, relevant)]
        ).all()
        return
    orders = [
        list(o) for o in permutations(range(len(rows))) if (np.diff(scores[list(o)]) <= 0).all()
    ]
    hits = relevant[np.array(orders)]
    precisions = hits.cumsum(axis=1) / np.arange(1, len(rows) + 1)
    assert measure("map", scores, relevant) == pytest.approx(precisions[hits].mean())
    assert measure("precision", scores, relevant, k=3) == pytest.approx(hits[:, :3].mean())


def test_without_ties_it_is_scikit_learns_average_precision():
    scores, chances = np.random.default_rng(0).random((2, 200))
    relevant = chances < scores / 3
    assert measure("map", scores, relevant) == pytest.approx(
        average_precision_score(relevant, scores)
    )


def test_object_precision_gives_partial_credit():
    rankings = Rankings(
        np.array([[3, 2, 1]]), np.zeros((1, 3), bool), None, np.array([[1, 0.5, 0]])
    )
    assert create("metric", "object-precision", k=2).per_query(rankings) == 0.75


def test_class_accuracy_is_scikit_learns_balanced_accuracy():
    true, predicted, weights = np.random.default_rng(0).integers(1, 5, size=(3, 99))
    rankings = Rankings(np.eye(5)[predicted], np.eye(5, dtype=bool)[true], weights)
    ours = np.average(create("metric", "class-accuracy").per_query(rankings), weights=weights)
    assert ours == pytest.approx(balanced_accuracy_score(true, predicted, sample_weight=weights))


def test_pyramid_distance_is_one_less_lazebniks_match():
    maps = np.random.default_rng(0).integers(3, size=(2, 8, 8))
    shared = [
        np.minimum(*np.eye(3)[maps].reshape(2, n, 8 // n, n, 8 // n, 3).sum(axis=(2, 4))).sum() / 64
        for n in (1, 2, 4)
    ]
    match = shared[2] + (shared[1] - shared[2]) / 2 + (shared[0] - shared[1]) / 4
    layouts = [Layout.from_labels(one, "abc", Vocabulary("abc"), 8) for one in maps]
    vectors = np.array([relevance.pyramid_vector(layout) for layout in layouts])
    assert relevance.pyramid_distances(vectors, vectors)[0] == pytest.approx([0, 1 - match])


def test_relevant_means_within_the_mean_distance_to_the_kth_neighbour():
    distances = np.array([[1, 2, 4.0], [9, 6, 5]])
    assert relevance.neighbours_within(distances, 2).tolist() == [[True] * 3, [False] * 3]

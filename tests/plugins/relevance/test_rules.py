"""Each rule of relevance, against its definition written plainly."""

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from sketchseek import InputError, ItemSet, RetrievalTest, create


def truth(name, items, count, **settings):
    """The first ``count`` items search the others."""
    queries, database = items.subset(np.arange(count)), items.subset(np.arange(count, len(items)))
    test = RetrievalTest(queries, database, database, "x", "x")
    return create("relevance", name, **settings).fit(test).judge(slice(None))


def test_several_labels_are_shared_or_the_same():
    flags = np.random.default_rng(0).random((40, 3)) < 0.4
    items, sets = ItemSet({"x": flags * 1.0}, flags), [set(np.flatnonzero(row)) for row in flags]
    shared = [[bool(a & b) for b in sets[10:]] for a in sets[:10]]
    same = [[bool(a) and a == b for b in sets[10:]] for a in sets[:10]]
    assert truth("shared-label", items, 10).relevant.tolist() == shared
    assert truth("same-class", items, 10).relevant.tolist() == same


def test_unlabelled_items_are_no_class():
    items = ItemSet({"x": np.eye(4)}, ["", "a", "", "a"])
    assert truth("same-class", items, 2).relevant.tolist() == [[False, False], [False, True]]


def test_a_partner_can_be_ranked_within_its_class():
    items = ItemSet({"x": np.eye(4)}, list("aaab"), pairs=[7, 8, 7, 9])
    found = truth("paired", items, 1, within_class=True)
    assert (found.relevant.tolist(), found.ignored.tolist()) == ([[0, 1, 0]], [[0, 0, 1]])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_true_neighbours_are_scikit_learns(metric):
    points = np.random.default_rng(0).normal(1, 1, (90, 6))
    peer = NearestNeighbors(n_neighbors=7, metric=metric).fit(points[10:])
    found = truth("nearest", ItemSet({"x": points}), 10, k=7, metric=metric)
    np.testing.assert_array_equal(found.relevant, peer.kneighbors_graph(points[:10]).toarray())


@pytest.mark.parametrize(
    ("name", "message"),
    [("same-class", "no class labels"), ("judged", "queries are judged"), ("layout", "label")],
)
def test_a_rule_says_what_the_data_lacks(name, message):
    with pytest.raises(InputError, match=message):
        truth(name, ItemSet({"x": np.eye(4)}), 1)

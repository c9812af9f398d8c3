from itertools import permutations

import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures import AP, IPrec, P, R, Success, nDCG

from sketchseek import Rankings, create

METRICS = [
    *(("map", {"k": 3, "divide_by": by}) for by in ("relevant", "retrieved", "possible")),
    *((name, {}) for name in ("map", "ndcg")),
    *((name, {"k": 3}) for name in ("precision", "recall", "success", "ndcg")),
]


def measure(name, rankings, **params):
    return create("metric", name, **params).per_query(rankings)


def in_order(hits):
    """Rankings whose candidates are already ranked."""
    return Rankings(np.broadcast_to(-np.arange(hits.shape[1]), hits.shape), hits)


def coded(seed=0, shape=(30, 200)):
    rng = np.random.default_rng(seed)
    relevant = rng.random(shape) < np.linspace(0, 0.4, shape[0])[:, None]
    scores = -rng.binomial(12, 0.5 - 0.15 * relevant).astype(np.int16)
    return Rankings(scores, relevant, hamming=True)


@pytest.fixture(scope="module")
def peer():
    rng = np.random.default_rng(0)
    scores = rng.permuted(np.tile(np.arange(150.0), (25, 1)), axis=1)
    relevant = rng.random(scores.shape) < scores / 150 * np.linspace(0.03, 0.6, 25)[:, None]
    relevant[:, 0] = True
    run, qrels = (
        {str(q): {str(d): value for d, value in enumerate(row)} for q, row in enumerate(rows)}
        for rows in (scores.tolist(), relevant.astype(int).tolist())
    )

    def values(measure):
        found = ir_measures.iter_calc([measure], qrels, run)
        return [value for _, value in sorted((int(one.query_id), one.value) for one in found)]

    return scores, relevant, values


@pytest.mark.parametrize("ties", ["expected", "order"])
@pytest.mark.parametrize("hamming", [False, True])
def test_without_ties_they_equal_ir_measures(peer, ties, hamming):
    scores, relevant, values = peer
    rankings = Rankings((scores - 150).astype(np.int16), relevant, hamming=hamming)
    for name, k, theirs in [
        ("map", None, AP),
        ("map", 20, AP @ 20),
        ("precision", 10, P @ 10),
        ("recall", 30, R @ 30),
        ("success", 3, Success @ 3),
        ("ndcg", None, nDCG),
        ("ndcg", 10, nDCG @ 10),
    ]:
        assert measure(name, rankings, k=k, ties=ties) == pytest.approx(values(theirs), abs=1e-12)
    curve = create("metric", "pr-curve", by="interpolated", ties=ties).curve(rankings)
    for point, level in ((0, 0.0), (10, 0.5), (20, 1.0)):
        assert curve["precision"][:, point] == pytest.approx(values(IPrec @ level))


@given(st.lists(st.tuples(st.integers(-2, 0), st.booleans()), min_size=1, max_size=6))
def test_ties_give_the_mean_over_all_their_orders(rows):
    scores, relevant = map(np.array, zip(*rows, strict=True))
    orders = np.array(list(permutations(range(len(rows)))))
    orders = orders[(np.diff(scores[orders]) <= 0).all(axis=1)]
    for name, params in METRICS:
        each = measure(name, in_order(relevant[orders]), **params)
        for hamming in (False, True):
            tied = Rankings(scores[None], relevant[None], hamming=hamming)
            for ties, expected in (("expected", each.mean()), ("order", each[0])):
                found = measure(name, tied, ties=ties, **params)
                assert found[0] == pytest.approx(expected, nan_ok=True)
        assert np.isnan(each).all() != relevant.any()


def test_the_divisors_of_map_at_k():
    hits = in_order(np.array([[1, 0, 1, 0, 1, 1], [0, 0, 0, 1, 0, 0]], bool))
    for by, divisor in (("relevant", 4), ("retrieved", 2), ("possible", 3)):
        assert measure("map", hits, k=3, divide_by=by) == pytest.approx([(1 + 2 / 3) / divisor, 0])


def test_counting_equals_sorting_in_any_blocks(monkeypatch):
    counted = coded()
    floats = Rankings(counted.scores.astype(np.float32), counted.relevant)
    for name, params in [*METRICS, ("pr-curve", {}), ("pr-curve", {"by": "interpolated"})]:
        for ties in ("expected", "order"):
            whole = measure(name, floats, ties=ties, **params)
            with monkeypatch.context() as patched:
                patched.setattr("sketchseek_plugins.metrics.ties._BLOCK", 200)
                np.testing.assert_allclose(measure(name, counted, ties=ties, **params), whole)


def test_candidates_that_are_put_last_change_nothing():
    kept = coded()
    ignored = np.tile(np.arange(205) >= 200, (30, 1))
    scores = np.pad(kept.scores, [(0, 0), (0, 5)], constant_values=-32768)
    relevant = np.pad(kept.relevant, [(0, 0), (0, 5)])
    bits = Rankings(scores, relevant, hamming=True, ignored=ignored)
    floats = Rankings(np.where(ignored, -np.inf, scores), relevant, ignored=ignored)
    for name, params in METRICS:
        for rankings in (bits, floats):
            np.testing.assert_allclose(
                measure(name, rankings, **params), measure(name, kept, **params)
            )
    curve = create("metric", "pr-curve", by="radius").curve
    np.testing.assert_array_equal(curve(bits)["precision"], curve(kept)["precision"])


def test_precision_and_recall_within_a_radius():
    rankings = coded()
    curve = create("metric", "pr-curve", by="radius").curve(rankings)
    for radius in (0, 2, 5):
        zero, skip = (
            measure("radius-precision", rankings, radius=radius, empty=e) for e in ("zero", "skip")
        )
        for query in np.flatnonzero(rankings.relevant.any(axis=1)):
            hits = rankings.relevant[query]
            found = hits[rankings.scores[query] >= -radius]
            expected = pytest.approx(found.mean() if len(found) else np.nan, nan_ok=True)
            assert (skip[query], curve["precision"][query, radius]) == (expected, expected)
            assert zero[query] == np.nan_to_num(skip[query])
            assert curve["recall"][query, radius] == found.sum() / hits.sum()
        assert np.isnan(zero[0])
    assert np.isnan(measure("radius-precision", Rankings(rankings.scores, rankings.relevant))).all()


def test_the_curve_has_the_precision_on_reaching_each_recall():
    hits = in_order(np.array([[0, 1, 1, 0, 0, 1, 0, 1]], bool))
    curve = create("metric", "pr-curve").curve(hits)
    assert curve["precision"][0] == pytest.approx([1 / 2] * 6 + [2 / 3] * 5 + [1 / 2] * 10)
    assert measure("pr-curve", hits) == pytest.approx(np.mean([1 / 2, 2 / 3, 1 / 2, 1 / 2]))


def test_each_convention_has_its_own_label_and_words():
    variants = [{}, {"k": 5}, {"k": 5, "divide_by": "retrieved"}, {"ties": "order"}]
    metrics = [create("metric", "map", **params) for params in variants]
    labels = ["mAP", "mAP@5", "mAP@5 (of retrieved)", "mAP (ties in order)"]
    assert [metric.label for metric in metrics] == labels
    assert len({metric.convention for metric in metrics}) == 4


def test_object_precision_shares_a_tie_at_the_cut():
    gains = np.array([[1, 0.5, 0, 0.25]])
    rankings = Rankings(np.array([[3, 2, 2, 2]]), gains > 1, object_share=gains)
    assert measure("object-precision", rankings, k=2) == pytest.approx((1 + 0.25) / 2)

"""Fisher vectors, ridge classifiers and product codes, against their formulas and their peers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import norm
from sklearn import kernel_ridge, linear_model, svm
from sklearn.datasets import make_classification
from sklearn.utils.estimator_checks import parametrize_with_checks

from sketchseek import create, threads
from sketchseek.codes.lookup import LookupDistance
from sketchseek.codes.planes import BLOCK, to_flags


def problem(count, length, seed=0):
    X, y = make_classification(
        count, length, n_informative=10, n_classes=5, class_sep=1.3, flip_y=0, random_state=seed
    )
    return X.astype(np.float32), y


@parametrize_with_checks(
    [create("classifier", name) for name in ("ridge", "kernel-ridge", "sparse-kernel-ridge")]
)
def test_scikit_learn_accepts_them(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("count", "length"), [(1200, 600), (600, 700)], ids=["primal", "dual"])
def test_ridge_is_scikit_learns(count, length):
    X, y = problem(count, length)
    peer = linear_model.Ridge(0.3 * X.var(axis=0).sum()).fit(X, np.eye(5)[y])
    ours = create("classifier", "ridge", hinge=False).fit(X, y)
    np.testing.assert_allclose(ours.responses(X), peer.predict(X), atol=3e-3)


@pytest.mark.parametrize(("count", "length"), [(400, 30), (150, 200)], ids=["primal", "dual"])
def test_with_the_hinge_it_approaches_a_linear_svm(count, length):
    X, y = problem(count, length)
    ours = create("classifier", "ridge", rounds=150).fit(X, y)
    # Targets of 0 and 1 are those of −1 and 1, halved and shifted.
    C = 1 / (2 * 0.3 * X.var(axis=0).sum())
    peer = svm.LinearSVC(C=C, intercept_scaling=300, tol=1e-7, dual=False, max_iter=10**5).fit(X, y)
    np.testing.assert_allclose(2 * ours.responses(X) - 1, peer.decision_function(X), atol=0.05)


def test_kernel_ridge_is_scikit_learns():
    X, y = problem(600, 20)[0], np.arange(600) % 5
    ours = create("classifier", "kernel-ridge").fit(X, y)
    scaled = (X - X.mean(axis=0)) / ours.spread_ @ ours.axes_
    gamma = 0.8 / (2 * scaled.var(axis=0).sum())
    peer = kernel_ridge.KernelRidge(0.03, kernel="rbf", gamma=gamma).fit(scaled, np.eye(5)[y])
    np.testing.assert_allclose(ours.responses(X), peer.predict(scaled), atol=3e-3)


@pytest.mark.parametrize("name", ["ridge", "kernel-ridge"])
def test_probabilities_are_calibrated_on_unseen_examples(name):
    X, y = problem(6000, 30)
    chances = create("classifier", name).fit(X[:1000], y[:1000]).predict_proba(X[1000:])
    assert chances.max(1).mean() == pytest.approx(np.mean(chances.argmax(1) == y[1000:]), abs=0.05)


@pytest.mark.parametrize("at_once", [1000, 80], ids=["exact", "shards"])
def test_teaching_keeps_old_categories_and_finds_a_new_one(at_once, monkeypatch):
    monkeypatch.setattr("sketchseek_plugins.classifiers.kernel_ridge._MOST_AT_ONCE", at_once)
    rng, y = np.random.default_rng(0), np.arange(600) % 6
    X = (rng.normal(size=(6, 20))[y] + 0.6 * rng.normal(size=(600, 20))).astype(np.float32)
    old = np.flatnonzero(y[:300] < 5)
    model = create("classifier", "kernel-ridge").fit(X[old], y[old]).teach(X[[5, 11]], [5, 5])
    right = model.predict(X[300:]) == y[300:]
    assert right[y[300:] < 5].mean() > 0.97
    assert right[y[300:] == 5].mean() > 0.8


def test_a_large_set_gets_the_mean_of_fits_to_shards(monkeypatch):
    monkeypatch.setattr("sketchseek_plugins.classifiers.kernel_ridge._MOST_AT_ONCE", 200)
    X, y = problem(600, 20)[0], np.arange(600) % 5
    ours = create("classifier", "kernel-ridge").fit(X, y)
    scaled = (X - X.mean(axis=0)) / ours.spread_ @ ours.axes_ * ours.scale_
    peer, answers = kernel_ridge.KernelRidge(0.03, kernel="rbf", gamma=0.5), []
    for shard in range(3):
        own = np.concatenate([np.flatnonzero(ours.labels_ == c)[shard::3] for c in range(5)])
        answers.append(peer.fit(ours.points_[own], np.eye(5)[ours.labels_[own]]).predict(scaled))
    np.testing.assert_allclose(ours.responses(X), np.mean(answers, axis=0), atol=3e-3)


def test_half_precision_vectors_give_ridge_the_same_answers():
    X, y = problem(5000, 600)
    halves = (X * np.logspace(-6, 0, 600)).astype(np.float16)
    first, second = (
        create("classifier", "ridge").fit(one, y).responses(one)
        for one in (halves, halves.astype(np.float32))
    )
    np.testing.assert_allclose(first, second, atol=1e-5)
    halves[-1, 0] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        create("classifier", "ridge").fit(halves, y)


def test_fisher_vectors_follow_the_formula():
    descriptors = np.random.default_rng(0).random((6, 10, 10, 12), np.float32)
    descriptors[0, :3] = 0
    ours = create("quantizer", "fisher", gaussians=5, components=4, kept=2, temperature=1)
    found = ours.fit(descriptors).transform(descriptors[:1])[0]
    points = (descriptors[0, 3:].reshape(-1, 1, 12) - ours.origin_) @ ours.projection_
    deviations, weights = np.sqrt(ours.variances_), ours.weights_
    shares = softmax(np.log(weights) + norm.logpdf(points, ours.means_, deviations).sum(2), axis=1)
    z = (points - ours.means_) / deviations
    pulls = [np.einsum("nk,nkd->kd", shares / np.sqrt(weights), part)
             for part in (z, (z**2 - 1) / np.sqrt(2))]  # fmt: skip
    rooted = np.sign(np.ravel(pulls)) * np.sqrt(np.abs(np.ravel(pulls)))
    np.testing.assert_allclose(found, rooted / np.linalg.norm(rooted), atol=2e-3)


def test_product_codes_estimate_distances_better_than_bits_of_the_same_size():
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(1500, 60)) / np.arange(1, 61) ** 0.7).astype(np.float32)
    train, photos, queries = np.split(points, [1000, 1450])
    truth = ((queries[:, None] - photos) ** 2).sum(2)
    product, bits = (create("hasher", n, bits=64).fit({"image": train}) for n in ("pq", "itq"))
    estimates = product.tables(queries)[:, np.arange(8), product.encode(photos)].sum(2)
    hamming = np.bitwise_count(bits.encode(queries)[:, None] ^ bits.encode(photos)).sum(2)
    assert np.abs(estimates / truth - 1).mean() < 0.1
    first, second = (np.corrcoef(d.ravel(), truth.ravel())[0, 1] for d in (estimates, hamming))
    assert first > max(second, 0.97)


@given(
    count=st.sampled_from([0, 1, 511, 513, 20_000]),
    width=st.integers(1, 33),
    k=st.sampled_from([1, 10, 700]),
    jobs=st.integers(1, 3),
)
def test_lookup_search_is_exact_with_ties_in_order_of_id(count, width, k, jobs):
    rng = np.random.default_rng(width)
    codes, live = rng.integers(256, size=(count, width), dtype=np.uint8), rng.random(count) < 0.9
    tables = rng.integers(-5, 20, (2, width, 256)).astype(np.float32)
    with threads(jobs):
        distances, ids = LookupDistance(
            LookupDistance.of(codes).stored, codes.shape[1], to_flags(live)
        ).search(tables, k)
    plain = np.where(live, tables[:, np.arange(width), codes].sum(2), np.inf)
    expected = np.argsort(plain, axis=1, kind="stable")[:, : min(k, live.sum())]
    np.testing.assert_array_equal(ids, expected)
    np.testing.assert_array_equal(distances, np.take_along_axis(plain, expected, 1))


@pytest.mark.parametrize("sampled", ["typical", "near", "far", "dead", "tied"])
def test_lookup_search_is_exact_however_its_sample_misleads(sampled):
    rng, count = np.random.default_rng(0), 30 * BLOCK
    codes, live = rng.integers(256, size=(count, 5), dtype=np.uint8), np.ones(count, np.bool_)
    tables = np.sort(rng.integers(900 * (sampled != "tied") + 1, size=(2, 5, 256))).astype("f4")
    sample = slice(24 * BLOCK, 25 * BLOCK)
    codes[sample] = {"near": codes[sample] // 8, "far": 255}.get(sampled, codes[sample])
    live[sample] = sampled != "dead"
    ids = LookupDistance(LookupDistance.of(codes).stored, codes.shape[1], to_flags(live)).search(
        tables, 2000
    )[1]
    plain = np.where(live, tables[:, np.arange(5), codes].sum(2), np.inf)
    np.testing.assert_array_equal(ids, np.argsort(plain, axis=1, kind="stable")[:, :2000])

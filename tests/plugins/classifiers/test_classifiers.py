import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from sketchseek import ParameterError, create, threads
from sketchseek_plugins.classifiers.gram import GaussianKernel, Gram


def problem(count, classes, seed=0):
    return make_classification(
        count, 12, n_informative=8, n_classes=classes, flip_y=0.05, random_state=seed
    )


@pytest.mark.parametrize("name", ["svm", "knn"])
def test_scikit_learn_conformance(name):
    results = check_estimator(create("classifier", name), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def assert_matches_libsvm(X, y, memory_mb=2000, atol=0.01, **params):
    ours = create("classifier", "svm", memory_mb=memory_mb, **params).fit(X, y)
    peer = OneVsRestClassifier(SVC(tol=1e-5, **params)).fit(X, y)
    queries = X[:200] + 0.1
    np.testing.assert_allclose(
        ours.decision_function(queries), peer.decision_function(queries), atol=atol
    )


@pytest.mark.parametrize("memory_mb", [2000, 1.3, 0.01], ids=["stored", "tight", "least"])
@pytest.mark.parametrize(
    ("count", "classes", "gamma", "C"),
    [(900, 6, 0.05, 10), (900, 2, 0.01, 1), (600, 3, 0.05, 1000), (5000, 2, 0.5, 5)],
)
def test_svm_finds_libsvms_solution(count, classes, gamma, C, memory_mb):
    assert_matches_libsvm(*problem(count, classes), memory_mb, gamma=gamma, C=C)


@pytest.mark.parametrize("share", [0.02, 0.4, 1])
def test_a_recomputed_kernel_matrix_multiplies_as_the_formula_says(share):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3300, 5))
    weights = rng.normal(size=(4, 3300)) * (rng.random(3300) < share)
    gram = Gram(GaussianKernel.around(points, 0.3), max_bytes=0)
    expected = weights @ np.exp(-0.3 * cdist(points, points, "sqeuclidean"))
    np.testing.assert_allclose(gram.times(sparse.csr_array(weights)), expected, atol=1e-3)


@given(st.integers(0, 999), st.integers(10, 80), st.floats(0.01, 1), st.floats(0.5, 100))
def test_svm_matches_libsvm_on_small_problems(seed, count, gamma, C):
    assert_matches_libsvm(*problem(count, 3, seed), gamma=gamma, C=C)


def test_svm_is_exact_far_from_the_origin_and_with_repeated_points():
    X, y = problem(300, 3)
    X[:100] += 3000
    X[200:] = X[100:200]
    assert_matches_libsvm(X + 1e5, y, gamma=0.1, C=3)


def test_svm_memory_stays_bounded_when_the_kernel_matrix_would_not_fit():
    X, y = make_classification(12_000, 10, class_sep=3, flip_y=0, random_state=0)
    svm = create("classifier", "svm", memory_mb=50)
    svm.fit(X[:99], y[:99])
    tracemalloc.start()
    with threads(2):
        svm.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6 < 4 * len(X) ** 2
    assert svm.score(X, y) > 0.99


def test_svm_ignores_the_number_of_threads():
    X, y = problem(1500, 5)
    with threads(1):
        serial = create("classifier", "svm").fit(X, y).decision_function(X)
    np.testing.assert_array_equal(
        create("classifier", "svm").fit(X, y).decision_function(X), serial
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", ["l1", "l2", "cosine", "correlation"])
def test_knn_votes_match_scikit_learn(metric, dtype):
    X, y = problem(702, 5)
    X = X.astype(dtype)
    ours = create("classifier", "knn", k=5, metric=metric).fit(X[:401], y[:401])
    peer = KNeighborsClassifier(5, metric=metric, algorithm="brute").fit(X[:401], y[:401])
    scores = ours.decision_function(X[401:])
    np.testing.assert_allclose(np.floor(scores), 5 * peer.predict_proba(X[401:]))
    distances = cdist(X[401:], X[:401], {"l1": "cityblock", "l2": "euclidean"}.get(metric, metric))
    nearest = np.column_stack([distances[:, y[:401] == c].min(axis=1) for c in range(5)])
    np.testing.assert_allclose(scores % 1, 1 / (2 + nearest), atol=1e-5)


def test_knn_gives_a_tied_vote_to_the_nearer_class_and_takes_any_k():
    knn = create("classifier", "knn", k=99).fit([[0], [1], [10], [11]], ["a", "a", "b", "b"])
    assert knn.predict([[4], [7]]).tolist() == ["a", "b"]


def test_bad_parameters_are_refused_when_created_and_when_fitted():
    with pytest.raises(ParameterError, match="C: must be a number above 0, not -1"):
        create("classifier", "svm", C=-1)
    with pytest.raises(ParameterError, match="Did you mean 'cosine'"):
        create("classifier", "knn").set_params(metric="cosin").fit([[0], [1]], [0, 1])

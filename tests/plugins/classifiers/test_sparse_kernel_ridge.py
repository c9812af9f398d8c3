import numpy as np
import pytest
from sklearn import kernel_ridge
from sklearn.preprocessing import normalize

from sketchseek import create


def blobs(count, classes=6, length=60, noise=1.5):
    rng, y = np.random.default_rng(0), np.arange(count) % classes
    X = rng.normal(size=(classes, length))[y] + noise * rng.normal(size=(count, length))
    return X.astype(np.float32), y


def sparse(**settings):
    return create("classifier", "sparse-kernel-ridge", **settings)


def reopened(model):
    copy = sparse(**model.get_params())
    copy.set_state(model.get_state())
    return copy


def test_with_every_example_kept_it_is_scikit_learns():
    X, y = blobs(300)
    ours = sparse().fit(X, y)
    scaled = normalize((X - X.mean(axis=0)) / ours.spread_)
    gamma = ours.gamma / (2 * scaled.var(axis=0).sum())
    peer = kernel_ridge.KernelRidge(ours.alpha, kernel="rbf", gamma=gamma).fit(scaled, np.eye(6)[y])
    np.testing.assert_allclose(ours.responses(X), peer.predict(scaled), atol=0.03)


def test_a_fifth_as_many_centres_answer_as_well():
    X, y = blobs(3000, noise=2.5)
    whole, thin = (sparse(dimensions=20, kept=n).fit(X[:1500], y[:1500]) for n in (1500, 300))
    assert thin.points_.shape == (300, 20)
    assert 0.7 < whole.score(X[1500:], y[1500:]) < thin.score(X[1500:], y[1500:]) + 0.01


def test_it_keeps_the_axes_that_tell_classes_apart_over_louder_ones():
    rng, y = np.random.default_rng(0), np.arange(900) % 3
    styles, own = rng.normal(size=(900, 4)), rng.normal(3 * np.eye(3)[y], 0.5)
    X = np.hstack([styles.repeat(10, axis=1), own.repeat(2, axis=1)])
    X += rng.normal(0, 0.1, X.shape)
    assert sparse(dimensions=4).fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.95


def test_what_is_stored_is_small_and_answers_the_same():
    X, y = blobs(900)
    model = sparse(dimensions=16, kept=180).fit(X, y)
    state = model.get_state()
    assert (state["points_"][0].nbytes, state["duals_"].nbytes) == (180 * 16, 180 * 6 * 2)
    np.testing.assert_array_equal(reopened(model).responses(X), model.responses(X))


@pytest.mark.parametrize("kept", [100, 1000])
def test_teaching_keeps_old_categories_finds_a_new_one_and_does_not_grow(kept):
    X, y = blobs(1200, noise=1)
    old, names = np.flatnonzero(y[:600] != 2), np.array(list("abcdef"))[y]
    model = reopened(sparse(kept=kept).fit(X[old], names[old]))
    model = reopened(model.teach(X[[2, 8, 14]], ["c"] * 3))
    right = model.predict(X[600:]) == names[600:]
    assert right[y[600:] != 2].mean() > 0.97
    assert right[y[600:] == 2].mean() > 0.85
    assert len(model.points_) <= min(kept, 503)

import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist

from sketchseek import InputError, Rankings, create
from sketchseek_plugins.hashers.rotation import itq_rotation

SUPERVISED = ["cca-itq", "sdh"]


def labelled(count=400, classes=5):
    """Classes that differ where the variance is least."""
    rng = np.random.default_rng(0)
    labels = np.eye(classes, dtype=bool)[np.arange(count) % classes]
    points = rng.normal(size=(count, 30)) * np.where(np.arange(30) < classes, 0.3, 1)
    points[:, :classes] += 1.5 * labels
    return (points - points.mean(axis=0)).astype(np.float32), labels


def mean_average_precision(codes, labels):
    scores = -np.bitwise_count(codes[:, None] ^ codes).sum(axis=2, dtype=np.int16)
    rankings = Rankings(scores, labels @ labels.T, hamming=True)
    return create("metric", "map").per_query(rankings).mean()


def test_cca_itq_follows_the_papers_formula():
    x, labels = labelled()
    y = labels - labels.mean(axis=0)
    xx, yy = (v.T @ v + 1e-4 * np.sum(v**2) * np.eye(v.shape[1]) for v in (x.astype(float), y))
    squares, axes = linalg.eigh(x.T @ y @ np.linalg.solve(yy, y.T @ x), xx)
    axes = (axes * np.sqrt(np.abs(squares)))[:, :-5:-1]
    ours = create("hasher", "cca-itq", bits=16).fit({"image": x}, labels).projection_
    # A rotation keeps inner products, and ITQ's lowers the quantisation error as far.
    np.testing.assert_allclose(ours @ ours.T, axes @ axes.T, atol=1e-5)
    theirs = axes @ itq_rotation(x @ axes, 16, 50, 0)
    assert np.abs(x @ ours).mean() == pytest.approx(np.abs(x @ theirs).mean(), rel=0.02)


def test_sdh_follows_the_papers_algorithm():
    x, labels = labelled()
    rng = np.random.default_rng(0)
    anchors = x[rng.choice(len(x), 60, replace=False)]
    phi = np.exp(-cdist(x, anchors, "sqeuclidean") / cdist(x, x, "sqeuclidean").mean())
    phi -= phi.mean(axis=0)
    b = rng.choice([-1.0, 1.0], (len(x), 16))

    def ridge(inputs, targets, penalty):
        moments = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
        return np.linalg.solve(moments, inputs.T @ targets)

    for _ in range(5):
        w = ridge(b, labels, 1)
        q = labels @ w.T + 1e-5 * (phi @ ridge(phi, b, 0.01) + b.mean(axis=0))
        b = np.zeros_like(b)
        for bit in list(range(16)) * 10:
            b[:, bit] = np.sign(q[:, bit] - np.delete(b, bit, 1) @ np.delete(w, bit, 0) @ w[bit])
    expected = phi @ ridge(phi, b, 0.01) + b.mean(axis=0) > 0
    codes = create("hasher", "sdh", bits=16, anchors=60).fit({"image": x}, labels).encode(x)
    assert np.mean(np.unpackbits(codes, axis=1) == expected) > 0.999


@pytest.mark.parametrize("name", SUPERVISED)
def test_labels_help_on_unseen_items(name):
    x, labels = labelled(600)
    plain = create("hasher", "itq", bits=16).fit({"image": x[:400]})
    taught = create("hasher", name, bits=16).fit({"image": x[:400]}, labels[:400])
    before, after = (
        mean_average_precision(hasher.encode(x[400:]), labels[400:]) for hasher in (plain, taught)
    )
    assert after > before + 0.3


@pytest.mark.parametrize("name", SUPERVISED)
def test_useless_labels_are_refused(name):
    x, labels = labelled(20)
    for bad in (None, labels[1:], labels.argmax(axis=1), np.ones_like(labels)):
        with pytest.raises(InputError, match="labels"):
            create("hasher", name).fit({"image": x}, bad)

import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.cross_decomposition import PLSSVD, PLSCanonical
from sklearn.decomposition import PCA

from sketchseek import InputError, ParameterError, create
from sketchseek_plugins.hashers.rotation import itq_rotation, random_rotation
from sketchseek_plugins.hashers.sample_space import principal_axes

MULTI, SINGLE = ["pls", "pls-svd", "cca"], ["itq", "rr", "lsh", "sklsh", "sh"]


def views(count, sizes, noise=0.3):
    """Centred, noisy, unrelated linear pictures of the same hidden points."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(count, 10)) * 0.8 ** np.arange(10)
    made = [hidden @ rng.normal(size=(10, d)) + noise * rng.normal(size=(count, d)) for d in sizes]
    return [(view - view.mean(axis=0)).astype(np.float32) for view in made]


def assert_same_columns(ours, theirs, atol=2e-3):
    np.testing.assert_allclose(ours * np.sign(np.sum(ours * theirs, axis=0)), theirs, atol=atol)


def hamming(first, second):
    return np.bitwise_count(first[:, None] ^ second).sum(axis=2)


@pytest.mark.parametrize("shape", [(60, (200, 150)), (300, (30, 20))], ids=["wide", "tall"])
def test_deflated_pls_is_scikit_learns(shape):
    x, y = views(*shape)
    peer = PLSCanonical(8, scale=False, algorithm="svd").fit(x.astype(float), y.astype(float))
    ours = create("hasher", "pls").shared_axes([x, y], 8)
    assert_same_columns(ours[0], peer.x_rotations_)
    assert_same_columns(ours[1], peer.y_rotations_)


def test_one_shot_pls_is_scikit_learns_and_differs_from_the_deflated_one():
    x, y = views(60, (200, 150))
    ours = create("hasher", "pls-svd").shared_axes([x, y], 8)
    peer = PLSSVD(8, scale=False).fit(x, y)
    assert_same_columns(ours[0], peer.x_weights_)
    assert_same_columns(ours[1], peer.y_weights_)
    x, y = views(60, (200, 150), noise=3)
    deflated, one_shot = (create("hasher", n).shared_axes([x, y], 8)[0] for n in ("pls", "pls-svd"))
    assert np.abs(np.abs(deflated) - np.abs(one_shot))[:, 1:].max() > 0.01


def test_three_views_follow_the_formula_written_plainly():
    given = views(50, (40, 70, 30))
    left, scores = [view.astype(float) for view in given], []
    for _ in range(5):
        blocks = np.block([[a.T @ b * (a is not b) for b in left] for a in left])
        weights = np.split(np.linalg.eigh(blocks)[1][:, -1], [40, 110])
        scores.append([view @ w / np.linalg.norm(w) for view, w in zip(left, weights, strict=True)])
        left = [v - np.outer(t, t @ v) / (t @ t) for v, t in zip(left, scores[-1], strict=True)]
    axes = create("hasher", "pls").shared_axes(given, 5)
    for number, view in enumerate(given):
        assert_same_columns(view @ axes[number], np.array(scores)[:, number].T, atol=0.02)


def test_cca_solves_the_regularised_eigenproblem():
    x, y = (view.astype(float) for view in views(60, (90, 70)))
    xx, yy = (v.T @ v + 0.01 * np.sum(v**2) * np.eye(v.shape[1]) for v in (x, y))
    expected = linalg.eigh(x.T @ y @ np.linalg.solve(yy, y.T @ x), xx)[1][:, :-6:-1]
    ours = create("hasher", "cca", ridge=0.01, power=0).shared_axes([x, y], 5)[0]
    assert_same_columns(ours, expected, atol=1e-5)


@pytest.mark.parametrize("shape", [(40, (90,)), (200, (20,))], ids=["wide", "tall"])
def test_principal_axes_are_scikit_learns(shape):
    [x] = views(*shape)
    assert_same_columns(principal_axes(x, 6), PCA(6, svd_solver="full").fit(x).components_.T)


def test_itq_follows_the_formula_and_lowers_the_quantisation_error():
    [points] = views(300, (16,))
    rotation = start = random_rotation(16, 16, 0)
    for _ in range(5):
        u, _, vt = np.linalg.svd(points.T @ np.sign(points @ rotation))
        rotation = u @ vt
    np.testing.assert_allclose(itq_rotation(points, 16, 5, 0), rotation, atol=1e-3)
    errors = [
        np.sum((np.abs(points @ r) - 1) ** 2) for r in (start, itq_rotation(points, 16, 50, 0))
    ]
    assert errors[1] < 0.95 * errors[0]


@pytest.mark.parametrize("name", MULTI)
def test_views_of_an_unseen_scene_get_nearby_codes(name):
    named = dict(zip(("image", "layout", "text"), views(260, (80, 50, 60)), strict=True))
    hasher = create("hasher", name, bits=128, components=10).fit(
        {k: v[:200] for k, v in named.items()}
    )
    photos = hasher.encode(named["image"][200:])
    for view in ("layout", "text"):
        distances = hamming(hasher.encode(named[view][200:], view), photos)
        assert np.mean(distances.argmin(axis=1) == np.arange(60)) > 0.7
    with pytest.raises(InputError, match="mean 'text'"):
        hasher.encode(named["text"], "txt")


@pytest.mark.parametrize("name", SINGLE)
def test_code_distances_follow_true_distances(name):
    [x] = views(300, (60,), noise=0.1)
    codes = create("hasher", name, bits=32).fit({"image": x[:200]}).encode(x[200:])
    assert (codes.shape, codes.dtype) == ((100, 4), np.uint8)
    assert spearmanr(hamming(codes, codes).ravel(), cdist(x[200:], x[200:]).ravel())[0] > 0.3


def test_lsh_bits_differ_in_proportion_to_the_angle():
    hasher = create("hasher", "lsh", bits=8192).fit({"image": np.array([[1, 0], [-1, 0]])})
    codes = hasher.encode(np.array([[1, 0], [np.cos(1), np.sin(1)]]))
    assert hamming(codes, codes)[0, 1] / 8192 == pytest.approx(1 / np.pi, abs=0.02)


def test_spectral_bits_are_the_waves_along_a_line():
    line = np.linspace(0, 1, 200)[:, None] * [3, 4]
    bits = np.unpackbits(create("hasher", "sh", bits=8).fit({"image": line}).encode(line), axis=1)
    assert (np.diff(bits, axis=0) != 0).sum(axis=0).tolist() == list(range(1, 9))


@pytest.mark.parametrize("name", MULTI + SINGLE)
def test_more_bits_than_scenes_and_bad_input(name):
    x, y = views(5, (30, 30))
    codes = create("hasher", name, bits=256).fit({"image": x, "layout": y}).encode(x)
    assert len(np.unique(codes, axis=0)) == 5
    with pytest.raises(InputError, match="finite"):
        create("hasher", name).fit({"image": x * np.nan, "layout": y})


@pytest.mark.parametrize("name", [*MULTI, *SINGLE, "cca-itq", "sdh"])
@pytest.mark.parametrize("bits", [1, 12])
def test_any_number_of_bits_is_padded_with_zeros(name, bits):
    x, y = views(100, (30, 30))
    hasher = create("hasher", name, bits=bits)
    hasher.fit({"image": x, "layout": y}, *[x[:, :4] > 0] * hasher.supervised)
    flags = np.unpackbits(hasher.encode(x), axis=1)
    assert flags.shape == (100, -(-bits // 8) * 8)
    assert flags[:, :bits].any()
    assert not flags[:, bits:].any()


def test_product_codes_need_whole_bytes():
    with pytest.raises(ParameterError, match="multiple of 8"):
        create("hasher", "pq", bits=20)

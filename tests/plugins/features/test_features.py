import tempfile
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sketchseek import Canvas, InputError, create, threads
from sketchseek_plugins.half import narrowed, widened
from sketchseek_plugins.numerics import exp, first_largest


def plain_descriptors(ink, grid=28, bins=4, orientations=4, patch_area=0.125, sigma=1.5):
    """Section 5.1, as it reads."""
    dy, dx = (
        gaussian_filter(ink.astype(float), sigma, order, mode="constant", truncate=3)
        for order in ((1, 0), (0, 1))
    )
    position = np.arctan2(dy, dx) % np.pi / np.pi * orientations
    responses = []
    for o in range(orientations):
        away = np.abs(position - o)
        responses.append(
            np.hypot(dx, dy) * np.maximum(1 - np.minimum(away, orientations - away), 0)
        )
    cell = np.sqrt(patch_area * ink.size) / bins

    def tents(size):
        centres = (np.arange(grid)[:, None] + 0.5) * size / grid - 0.5
        centres = centres + (np.arange(bins) - (bins - 1) / 2) * cell
        return np.maximum(1 - np.abs(np.arange(size) - centres[..., None]) / cell, 0)

    down, across = map(tents, ink.shape)
    pooled = np.einsum("riy,oyx,cjx->rcoij", down, responses, across, optimize=True)
    pooled = pooled.reshape(grid, grid, -1)
    norms = np.linalg.norm(pooled, axis=-1, keepdims=True)
    return np.where(norms > 1e-3, pooled / np.maximum(norms, 1e-3), 0)


@pytest.fixture(scope="module")
def pictures(doodles):
    return Canvas().transform(doodles.sketches[::18])


@pytest.fixture(scope="module")
def descriptors(pictures):
    return create("featurizer", "orientation").transform(pictures)


def test_descriptors_match_the_paper(pictures, descriptors):
    assert descriptors.shape == (8, 28, 28, 64)
    np.testing.assert_allclose(descriptors, [plain_descriptors(p) for p in pictures], atol=2e-5)
    assert (descriptors == 0).all(axis=-1).any()


@given(
    st.tuples(st.integers(3, 70), st.integers(3, 70)),
    st.fixed_dictionaries(
        {
            "grid": st.integers(1, 9),
            "bins": st.integers(1, 5),
            "orientations": st.integers(2, 9),
            "patch_area": st.floats(0.05, 1),
            "sigma": st.floats(0.5, 3),
        }
    ),
)
def test_descriptors_match_the_paper_for_any_settings(shape, params):
    ink = np.random.default_rng(0).random(shape, np.float32)
    fast = create("featurizer", "orientation", **params).transform([ink])[0]
    np.testing.assert_allclose(fast, plain_descriptors(ink, **params), atol=1e-4)


@pytest.mark.parametrize("sigma", [0.01, 0.1, 1.0])
def test_soft_histograms_match_equation_2(descriptors, sigma):
    quantizer = create("quantizer", "soft", words=50, sigma=sigma).fit(descriptors)
    for one, histogram in zip(descriptors, quantizer.transform(descriptors), strict=True):
        squared = cdist(one.reshape(-1, 64), quantizer.vocabulary_, "sqeuclidean")
        expected = softmax(-squared / (2 * sigma**2), axis=1).mean(axis=0)
        np.testing.assert_allclose(histogram, expected, atol=1e-5)


def test_hard_histograms_count_nearest_words(descriptors):
    quantizer = create("quantizer", "hard", words=50).fit(descriptors)
    for one, histogram in zip(descriptors, quantizer.transform(descriptors), strict=True):
        nearest = cdist(one.reshape(-1, 64), quantizer.vocabulary_).argmin(axis=1)
        np.testing.assert_allclose(histogram, np.bincount(nearest, minlength=50) / 784, atol=1e-7)


def test_pyramid_is_weighted_histograms_of_cells(descriptors):
    soft = create("quantizer", "soft", words=20).fit(descriptors)
    expected = [
        soft.transform(descriptors[:, y : y + side, x : x + side]) * weight * (side / 28) ** 2
        for side, weight in ((28, 1 / 4), (14, 1 / 4), (7, 1 / 2))
        for y in range(0, 28, side)
        for x in range(0, 28, side)
    ]
    pyramid = create("quantizer", "pyramid", words=20).fit_transform(descriptors)
    np.testing.assert_allclose(pyramid, np.hstack(expected), atol=1e-6)


def test_vocabulary_is_as_good_as_scikit_learns_and_ignores_threads(descriptors):
    points = np.tile(descriptors.reshape(-1, 64), (3, 1))
    words = create("quantizer", "hard", words=30).fit(points).vocabulary_
    peer = KMeans(30, n_init=1, random_state=0).fit(points)
    assert cdist(points, words, "sqeuclidean").min(axis=1).sum() < 1.04 * peer.inertia_
    with threads(1):
        serial = create("quantizer", "hard", words=30).fit(points).vocabulary_
    np.testing.assert_array_equal(serial, words)


def test_vocabulary_needs_enough_descriptors_but_not_distinct_ones():
    with pytest.raises(InputError, match="500 words need as many"):
        create("quantizer", "soft").fit(np.ones((9, 4)))
    same = create("quantizer", "soft", words=3).fit_transform(np.ones((2, 9, 4)))
    np.testing.assert_allclose(same, 1 / 3, rtol=1e-5)


@pytest.mark.parametrize(("scale", "step"), [(0, 0), (1, 2), (2, 5)])
def test_gist_responds_most_in_the_filter_of_a_grating(scale, step):
    y, x = np.mgrid[:128, :128]
    angle = -np.pi * step / 8
    phase = 2 * np.pi * 0.3 / 1.85**scale * (x * np.cos(angle) + y * np.sin(angle))
    photo = np.repeat(128 + 60 * np.sin(phase)[..., None], 3, axis=2).astype(np.uint8)
    energy = create("featurizer", "gist").transform([photo]).reshape(3, 4, 8, 16).sum(axis=(0, 3))
    assert np.unravel_index(energy.argmax(), energy.shape) == (scale, step)


def test_gist_and_pixels_say_where_the_ink_is():
    ink = np.zeros((256, 256), np.float32)
    ink[20:40, 210:230] = 1
    assert create("featurizer", "gist").transform([ink]).reshape(32, 16).sum(axis=0).argmax() == 3
    assert create("featurizer", "pixels", size=4).transform([ink]).argmax() == 3


def test_power_keeps_the_sign_and_the_input():
    vectors = np.array([[-4.0, 0, 9]])
    assert create("transform", "power").transform(vectors).tolist() == [[-2, 0, 3]]
    assert vectors.tolist() == [[-4, 0, 9]]


def test_components_work_in_scikit_learns_pipeline_and_search(doodles):
    pipeline = make_pipeline(
        Canvas(size=64),
        create("featurizer", "orientation", grid=8),
        create("quantizer", "soft", words=30),
        create("transform", "power"),
        create("classifier", "svm"),
    )
    search = GridSearchCV(pipeline, {"onevsallsvm__gamma": [1e4, 2.0]}, cv=2)
    assert search.fit(list(doodles.sketches), doodles.labels).best_score_ > 0.7
    assert search.best_params_ == {"onevsallsvm__gamma": 2.0}


def test_vector_exp_is_accurate():
    values = np.linspace(-60, 0, 100_001, dtype=np.float32)
    np.testing.assert_allclose(list(map(exp, values)), np.exp(values.astype(float)), rtol=5e-6)


def test_half_precision_casts_are_numpys():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    singles = halves.astype(np.float32)
    ties = (singles[1:] + singles[:-1]) / 2
    near = np.concatenate([singles, ties, np.nextafter(ties, 0), np.nextafter(ties, 1e9)])
    for sign in (1, -1):
        np.testing.assert_array_equal(widened(sign * halves), sign * singles)
        np.testing.assert_array_equal(narrowed(sign * near), (sign * near).astype(np.float16))
    columns = halves.reshape(-1, 32)[:, 3:9].T
    np.testing.assert_array_equal(narrowed(widened(columns)), columns)


@given(arrays(np.float32, st.integers(1, 99), elements=st.floats(-1e6, 1e6, width=32)))
def test_vector_argmax_matches_numpy(values):
    assert first_largest(values) == values.argmax()


def test_vectors_past_the_memory_limit_are_the_same(recognizer, doodles, monkeypatch):
    in_memory = recognizer.encode(doodles.sketches)
    monkeypatch.setattr("sketchseek.runtime.scratch._MOST_IN_MEMORY", 0)
    mapped = recognizer.encode(doodles.sketches)
    assert isinstance(mapped.base, np.memmap)
    np.testing.assert_array_equal(mapped, in_memory)


def test_a_full_temporary_folder_is_named(recognizer, doodles, monkeypatch):
    monkeypatch.setattr("sketchseek.runtime.scratch._MOST_IN_MEMORY", 0)
    monkeypatch.setattr("tempfile.TemporaryFile", partial(open, "/dev/full", "wb"))
    with pytest.raises(OSError, match=f"{tempfile.gettempdir()}: .* No space left.* Set TMPDIR"):
        recognizer.encode(doodles.sketches)

import numpy as np
from scipy import ndimage

import sketchseek
from sketchseek import create
from tests.drawings import HOUSE

INK = sketchseek.Canvas(size=128).transform(sketchseek.read_sketches(HOUSE))


def filled(descriptors):
    return descriptors[descriptors.any(axis=-1)]


def test_a_descriptor_follows_the_formula():
    lines = create("featurizer", "lines", cells=[1 / 32], fold=False, points=1000, position=1)
    found = filled(lines.transform(INK)[0, 0])
    dx, dy = (ndimage.gaussian_filter(INK[0], 0.8, o, truncate=3) for o in ((0, 1), (1, 0)))
    turn = np.arctan2(dy, dx) / np.pi * 8
    shares = np.maximum(1 - abs((turn - np.arange(8)[:, None, None] + 4) % 8 - 4), 0)
    responses = (shares * np.hypot(dx, dy)).reshape(8, 64, 2, 64, 2).mean(axis=(2, 4))
    pooled = ndimage.convolve(responses, np.outer([1, 2, 1], [1, 2, 1])[None])
    assert len(found) > 100
    for descriptor in found[::7]:
        x, y = np.floor(64 * (descriptor[-3:-1, None] + 0.5) + [-3, -1, 1, 3] + 1e-5).astype(int)
        assert INK[0, 2 * y[1] : 2 * y[2] + 2, 2 * x[1] : 2 * x[2] + 2].any()
        cells = pooled[:, y[:, None], x].transpose(1, 2, 0).ravel()
        np.testing.assert_allclose(descriptor[:-3] ** 2, cells / cells.sum(), atol=1e-3)


def test_folding_makes_a_mirror_image_the_same():
    own, mirrored = create("featurizer", "lines").transform([INK[0], INK[0, :, ::-1]])
    np.testing.assert_allclose(own.sum(axis=1), mirrored.sum(axis=1), rtol=0.02, atol=0.3)


def test_the_silhouette_has_no_details():
    pictures = sketchseek.Canvas(size=128).transform(sketchseek.read_sketches(HOUSE, HOUSE[:2]))
    with_door, without = create("featurizer", "lines").transform(pictures)
    np.testing.assert_array_equal(with_door[3:], without[3:])
    assert len(filled(with_door[0])) > len(filled(without[0]))


def test_blocks_are_evened_out():
    found = create("transform", "block-norm", size=2).transform(np.array([[54, 72, 0, -10, 0.0]]))
    np.testing.assert_allclose(found[0], np.array([1.8, 2.4, 0, -1, 0]) / np.sqrt(10), atol=1e-3)

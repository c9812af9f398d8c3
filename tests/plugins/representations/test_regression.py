import numpy as np

from sketchseek_plugins.representations.embedding.nouns import sigmoid
from sketchseek_plugins.representations.embedding.regression import (
    choosing,
    corrected,
    correction,
    linear,
    logistic,
)


def test_the_hidden_layer_learns_what_a_line_cannot():
    rng = np.random.default_rng(0)
    signs = rng.normal([5, -3], [2, 0.5], (6000, 2)).astype(np.float32)
    chances = sigmoid(2 * np.abs(signs[:, 0] - 5) + 2 * (signs[:, 1] + 3) - 3)
    data = signs, rng.random(6000) < chances, np.ones(6000)
    regression = logistic(*data)
    logits = corrected(regression, correction(regression, *data), signs)
    assert np.abs(sigmoid(linear(regression, signs)) - chances).mean() > 0.2
    assert np.abs(sigmoid(logits) - chances).mean() < 0.04


def test_choosing_recovers_the_weights_of_a_softmax():
    rng, weights = np.random.default_rng(0), np.array([1.0, -0.5, 0])
    signs = rng.standard_normal((3000, 8, 3)) + rng.normal(0, 9, (3000, 1, 3))
    right = (signs @ weights + rng.gumbel(size=(3000, 8))).argmax(axis=1)
    np.testing.assert_allclose(choosing(signs, right), weights, atol=0.08)

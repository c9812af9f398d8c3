import numpy as np
import pytest

from sketchseek import create


@pytest.mark.parametrize("bits", [256, 1024])
def test_the_share_of_differing_bits_is_the_angle(bits):
    """Even for vectors along single axes, which the training set says nothing about."""
    hasher = create("hasher", "frame", bits=bits).fit({"image": np.zeros((2, 768))})
    angles = np.linspace(0.1, 3, 20)
    turned = np.zeros((20, 768))
    turned[:, 0], turned[:, 1] = np.cos(angles), np.sin(angles)
    differing = np.bitwise_count(hasher.encode(turned) ^ hasher.encode(np.eye(768)[:1])).sum(axis=1)
    np.testing.assert_allclose(differing / bits, angles / np.pi, atol=1.5 / bits**0.5)

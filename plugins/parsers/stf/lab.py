"""sRGB to 8-bit CIELAB."""

import numpy as np

from sketchseek import Array, kernel

_STEPS = 16383
_levels = np.arange(256) / 255
_LINEAR = np.where(_levels > 0.04045, ((_levels + 0.055) / 1.055) ** 2.4, _levels / 12.92)
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
# For each axis and primary, what each level adds to the position in the table of cube roots.
_SHARES = np.rint(_STEPS * (_TO_XYZ / _TO_XYZ.sum(1, keepdims=True))[..., None] * _LINEAR)
_ratios = np.arange(_STEPS + 3) / _STEPS
_ROOTS = np.where(_ratios > 216 / 24389, np.cbrt(_ratios), _ratios * 841 / 108 + 4 / 29)
_TABLES = _SHARES.astype(np.uint16), _ROOTS.astype(np.float32)


def to_lab(photo: Array) -> Array:
    """``L × 2.55``, ``a + 128`` and ``b + 128``, as uint8."""
    return _convert(np.ascontiguousarray(photo).reshape(-1, 3), *_TABLES).reshape(photo.shape)


@kernel
def _convert(pixels: Array, shares: Array, roots: Array) -> Array:
    lab = np.empty(pixels.shape, np.uint8)
    for index in range(len(pixels)):
        red, green, blue = pixels[index, 0], pixels[index, 1], pixels[index, 2]
        x = roots[shares[0, 0, red] + shares[0, 1, green] + shares[0, 2, blue]]
        y = roots[shares[1, 0, red] + shares[1, 1, green] + shares[1, 2, blue]]
        z = roots[shares[2, 0, red] + shares[2, 1, green] + shares[2, 2, blue]]
        lab[index, 0] = np.int32(np.float32(295.8) * y - np.float32(40.3))
        lab[index, 1] = np.int32(np.float32(500) * (x - y) + np.float32(128.5))
        lab[index, 2] = np.int32(np.float32(200) * (y - z) + np.float32(128.5))
    return lab

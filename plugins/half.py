"""Convert between half and single precision. numpy's casts branch, and take ten times as long."""

import numpy as np

from sketchseek import Array, kernel

_REBIAS = (127 - 15) << 23
_LEAST_NORMAL, _LEAST = np.float32(2**-14), np.float32(2**-24)


def widened(values: Array) -> Array:
    """Finite float16 values as float32, and others as they are."""
    if values.dtype != np.float16:
        return values
    out = np.empty(values.shape, np.float32)
    _widen(values.ravel().view(np.uint16), out.reshape(-1))
    return out


def narrowed(values: Array) -> Array:
    """Float32 values of a size under 65,520, as the nearest float16 ones."""
    out = np.empty(values.shape, np.float16)
    _narrow(values.ravel(), out.reshape(-1).view(np.uint16))
    return out


@kernel
def _widen(halves: Array, out: Array) -> None:
    for index in range(len(halves)):
        size = np.int32(halves[index] & 0x7FFF)
        normal = np.int32((size << 13) + _REBIAS).view(np.float32)
        value = normal if size >= 0x400 else np.float32(size) * _LEAST
        out[index] = -value if halves[index] & 0x8000 else value


@kernel
def _narrow(values: Array, halves: Array) -> None:
    for index in range(len(values)):
        size = np.float32(abs(values[index]))
        bits = size.view(np.int32)
        normal = np.int32(bits - _REBIAS + 0xFFF + (bits >> 13 & 1)) >> 13  # ties go to even
        tiny = np.int32(np.rint(min(size, _LEAST_NORMAL) / _LEAST))
        halves[index] = (normal if size >= _LEAST_NORMAL else tiny) | (values[index] < 0) << 15

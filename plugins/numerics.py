"""Small numeric kernels that several methods share."""

import numpy as np

from sketchseek import Array, kernel

_INDEX_NONE = np.int32(2**31 - 1)


@kernel(inline=True)
def exp(value: np.float32) -> np.float32:
    """Of a value up to 0, to a relative 5e-6, in a form that lets a loop around it vectorise.

    Results stop at ``exp(-60)``, far enough above the denormal numbers that slow arithmetic down.
    """
    x = max(value, np.float32(-60))
    power = np.floor(x * np.float32(1.4426950409) + np.float32(0.5))
    rest = x - power * np.float32(0.6931471806)
    series = np.float32(1 / 120) + rest * np.float32(1 / 720)
    series = np.float32(1 / 6) + rest * (np.float32(1 / 24) + rest * series)
    near = np.float32(1) + rest * (np.float32(1) + rest * (np.float32(0.5) + rest * series))
    return np.int32(np.float32(near).view(np.int32) + (np.int32(power) << 23)).view(np.float32)


@kernel(inline=True)
def softmax_in_place(values: Array, sharpness: np.float32) -> None:
    # Measuring from the largest cancels in the ratio, and keeps it from being 0 / 0.
    top, total = largest(values), np.float32(0)
    for index in range(len(values)):
        values[index] = exp((values[index] - top) * sharpness)
        total += values[index]
    share = np.float32(1) / total
    for index in range(len(values)):
        values[index] *= share


@kernel(inline=True)
def largest(values: Array) -> np.float32:
    """The maximum of a float32 vector. It compares the bits, since that loop vectorises."""
    best = np.int32(-(2**31))
    for index in range(len(values)):
        bits = np.float32(values[index]).view(np.int32)
        best = max(best, np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF)))
    return np.int32(best ^ ((best >> 31) & 0x7FFFFFFF)).view(np.float32)


@kernel
def first_largest(values: Array) -> int:
    """``argmax`` of a float32 vector, in two passes that vectorise."""
    best = largest(values)
    first = _INDEX_NONE
    for index in range(len(values)):
        first = min(first, np.int32(index) if values[index] == best else _INDEX_NONE)
    return int(first)

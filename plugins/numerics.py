"""Small numeric kernels that several methods share."""

import numpy as np

from sketchseek import Array, kernel

_INDEX_NONE = np.int32(2**31 - 1)


@kernel
def exp_in_place(values: Array) -> None:
    """``exp`` of a float32 vector of values up to 0, to a relative 5e-6, as a loop that vectorises.

    Results stop at ``exp(-60)``, far enough above the denormal numbers that slow arithmetic down.
    """
    bits = values.view(np.int32)
    for index in range(len(values)):
        x = max(values[index], np.float32(-60))
        power = np.floor(x * np.float32(1.4426950409) + np.float32(0.5))
        rest = x - power * np.float32(0.6931471806)
        series = np.float32(1 / 120) + rest * np.float32(1 / 720)
        series = np.float32(1 / 6) + rest * (np.float32(1 / 24) + rest * series)
        values[index] = np.float32(1) + rest * (
            np.float32(1) + rest * (np.float32(0.5) + rest * series)
        )
        bits[index] += np.int32(np.int32(power) << 23)


@kernel
def softmax_in_place(values: Array, sharpness: np.float32) -> None:
    # Measuring from the largest cancels in the ratio, and keeps it from being 0 / 0.
    top = largest(values)
    for index in range(len(values)):
        values[index] = (values[index] - top) * sharpness
    exp_in_place(values)
    total = np.float32(0)
    for index in range(len(values)):
        total += values[index]
    share = np.float32(1) / total
    for index in range(len(values)):
        values[index] *= share


@kernel
def largest(values: Array) -> np.float32:
    """The maximum of a float32 vector. It compares the bits, since that loop vectorises."""
    bits = values.view(np.int32)
    best = np.int32(-(2**31))
    for index in range(len(bits)):
        best = max(best, np.int32(bits[index] ^ ((bits[index] >> 31) & 0x7FFFFFFF)))
    return np.int32(best ^ ((best >> 31) & 0x7FFFFFFF)).view(np.float32)


@kernel
def first_largest(values: Array) -> int:
    """``argmax`` of a float32 vector, in two passes that vectorise."""
    best = largest(values)
    first = _INDEX_NONE
    for index in range(len(values)):
        first = min(first, np.int32(index) if values[index] == best else _INDEX_NONE)
    return int(first)

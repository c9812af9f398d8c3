"""The local descriptor of Eitz, Hays and Alexa 2012, section 5.1."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

import numpy as np

from sketchseek import Array, Featurizer, InputError, Range, component, kernel

from .. import citations

# Far below one pixel of ink, and far above the rounding error of the running sums.
_EMPTY_NORM = 1e-3


@component
class OrientationDescriptors(Featurizer):
    """Histograms of line orientation on a regular grid (Eitz 2012, 5.1).

    The gradient comes from Gaussian derivatives. Its magnitude is shared linearly between the two
    nearest of ``orientations`` bins over [0, π). Each descriptor pools those response images into
    ``bins × bins`` cells with tent weights, and is scaled to unit length. An empty patch gives 0.

    Parameters
    ----------
    grid : int
        Descriptors per side, centred in equal cells of the picture.
    patch_area : float
        The share of the picture's area that a patch covers. 0.125 is a side of 90 px in 256.
    sigma : float
        Of the Gaussian derivative, in pixels.
    """

    citation = citations.EITZ

    grid: Annotated[int, Range(1, 256)] = 28
    bins: Annotated[int, Range(1, 16)] = 4
    orientations: Annotated[int, Range(2, 32)] = 4
    patch_area: Annotated[float, Range(0, 1, exclude_low=True)] = 0.125
    sigma: Annotated[float, Range(0.3, 32)] = 1.5

    def transform(self, X: Sequence[Array] | Array) -> Array:
        """Descriptors of the shape ``(n, grid, grid, orientations × bins × bins)``."""
        taps = gaussian_taps(self.sigma)
        length = self.orientations * self.bins**2
        descriptors = np.empty((len(X), self.grid, self.grid, length), np.float32)
        for picture, out in zip(X, descriptors, strict=True):
            ink = np.ascontiguousarray(picture, np.float32)
            if ink.ndim != 2:
                raise InputError(f"orientation descriptors need grey pictures, not {ink.shape}")
            side = np.sqrt(self.patch_area * ink.size)
            knots_y, knots_x = (self._knots(size, side / self.bins) for size in ink.shape)
            order = np.argsort(knots_y, axis=None)  # in the kernel it is slow to compile
            ramps = _vertical_ramps(ink, taps, self.orientations, knots_y.ravel(), order)
            _pool(ramps, knots_x, np.float64((self.bins / side) ** 2), out)
        return descriptors

    def _knots(self, size: int, cell: float) -> Array:
        """For each patch, its cell centres and one more on either side."""
        centres = (np.arange(self.grid) + 0.5) * size / self.grid - 0.5
        return centres[:, None] + (np.arange(self.bins + 2) - (self.bins + 1) / 2) * cell


@cache
def gaussian_taps(sigma: float) -> Array:
    """A Gaussian and its derivative, from the middle outwards."""
    radius = int(3 * sigma + 0.5)
    offsets = np.arange(-radius, radius + 1)
    blur = np.exp(-(offsets**2) / (2 * sigma**2))
    blur /= blur.sum()
    return np.array([blur, blur * offsets / sigma**2], np.float32)[:, radius:].copy()


# A tent is the second difference of a ramp, and the sum of a signal under a ramp is its running
# sum, summed again. So a tent of any width costs three look-ups, where the paper needs an FFT.


@kernel
def _vertical_ramps(
    ink: Array, taps: Array, orientations: int, knots: Array, order: Array
) -> Array:
    """``out[k, o, x] = Σ_y response[o, y, x] · max(knots[k] − y, 0)``, one row at a time."""
    height, width = ink.shape
    radius = taps.shape[1] - 1
    out = np.empty((len(knots), orientations, width))
    once, twice = np.zeros((orientations, width)), np.zeros((orientations, width))
    scratch = np.zeros((2, width + 2 * radius), np.float32)
    gradient = np.empty((2, width), np.float32)
    has_ink = np.zeros(height, np.bool_)
    for y in range(height):
        count = 0
        for x in range(width):
            count += ink[y, x] != 0
        has_ink[y] = count > 0
    done = 0
    for y in range(height):
        if has_ink[max(y - radius, 0) : y + radius + 1].any():
            gradient_row(ink, y, taps, scratch, gradient)
            add_responses(gradient[0], gradient[1], once)
        while done < len(knots) and (knots[order[done]] < y + 1 or y == height - 1):
            knot = order[done]
            past = max(knots[knot] - y, 0.0)
            for o in range(orientations):
                for x in range(width):
                    out[knot, o, x] = twice[o, x] + past * once[o, x]
            done += 1
        for o in range(orientations):
            for x in range(width):
                twice[o, x] += once[o, x]
    return out


@kernel
def gradient_row(ink: Array, y: int, taps: Array, scratch: Array, gradient: Array) -> None:
    """Both Gaussian derivatives along row ``y``, with blank paper beyond the edges."""
    height, width = ink.shape
    radius = taps.shape[1] - 1
    blurred, sloped = scratch[0, radius : radius + width], scratch[1, radius : radius + width]
    for x in range(width):
        blurred[x] = taps[0, 0] * ink[y, x]
        sloped[x] = 0
    for step in range(1, radius + 1):
        blur, slope = taps[0, step], taps[1, step]
        above, below = ink[max(y - step, 0)], ink[min(y + step, height - 1)]
        has_above, has_below = np.float32(y - step >= 0), np.float32(y + step < height)
        for x in range(width):
            up, down = has_above * above[x], has_below * below[x]
            blurred[x] += blur * (down + up)
            sloped[x] += slope * (down - up)
    along_x, along_y = gradient[0], gradient[1]
    for x in range(width):
        along_x[x] = 0
        along_y[x] = taps[0, 0] * sloped[x]
    for step in range(1, radius + 1):
        blur, slope = taps[0, step], taps[1, step]
        left, right = scratch[0, radius - step :], scratch[0, radius + step :]
        for x in range(width):
            along_x[x] += slope * (right[x] - left[x])
        left, right = scratch[1, radius - step :], scratch[1, radius + step :]
        for x in range(width):
            along_y[x] += blur * (right[x] + left[x])


@kernel
def add_responses(along_x: Array, along_y: Array, sums: Array) -> None:
    """Share each gradient's magnitude between its two nearest orientations. Spoils the inputs."""
    orientations, width = sums.shape
    count = np.float32(orientations)
    for x in range(width):
        dx, dy = along_x[x], along_y[x]
        small, large = min(abs(dx), abs(dy)), max(abs(dx), abs(dy))
        # libm's atan2 would not vectorise. Two halvings of the angle leave a short series.
        magnitude = np.sqrt(dx * dx + dy * dy)
        half = small / (large + magnitude + np.float32(1e-15))
        quarter = half / (np.float32(1) + np.sqrt(np.float32(1) + half * half))
        square = quarter * quarter
        series = np.float32(1) - square * (
            np.float32(1 / 3) - square * (np.float32(1 / 5) - square * np.float32(1 / 7))
        )
        turn = np.float32(4 / np.pi) * quarter * series
        turn = np.float32(0.5) - turn if abs(dy) > abs(dx) else turn
        turn = np.float32(1) - turn if (dx < 0) != (dy < 0) else turn
        along_x[x], along_y[x] = magnitude, turn * count
    for o in range(orientations):
        for x in range(width):
            away = abs(along_y[x] - np.float32(o))
            sums[o, x] += along_x[x] * max(np.float32(1) - min(away, count - away), np.float32(0))


@kernel
def _pool(ramps: Array, knots: Array, scale: np.float64, out: Array) -> None:
    """Finish the tents vertically, apply them horizontally, and normalise each descriptor."""
    grid, bins = knots.shape[0], knots.shape[1] - 2
    _, orientations, width = ramps.shape
    lanes = orientations * bins
    once, twice = np.zeros((width, lanes)), np.zeros((width, lanes))
    at_knot, tents = np.empty((bins + 2, lanes)), np.empty((bins, lanes), np.float32)
    for row in range(grid):
        for lane in range(lanes):
            first, o = row * (bins + 2) + lane % bins, lane // bins
            for x in range(width):
                once[x, lane] = (
                    ramps[first, o, x] - 2 * ramps[first + 1, o, x] + ramps[first + 2, o, x]
                )
        for x in range(width - 1):
            for lane in range(lanes):
                twice[x + 1, lane] = twice[x, lane] + once[x, lane]
                once[x + 1, lane] += once[x, lane]
        for column in range(grid):
            for knot in range(bins + 2):
                position = max(knots[column, knot], 0.0)
                left = np.uint64(min(int(position), width - 1))
                for lane in range(lanes):
                    at_knot[knot, lane] = twice[left, lane] + (position - left) * once[left, lane]
            energy = np.float32(0)
            for cell in range(bins):
                for lane in range(lanes):
                    tent = (
                        at_knot[cell, lane] - 2 * at_knot[cell + 1, lane] + at_knot[cell + 2, lane]
                    )
                    tents[cell, lane] = max(tent * scale, 0.0)
                    energy += tents[cell, lane] * tents[cell, lane]
            factor = np.float32(1 / np.sqrt(energy) if energy > _EMPTY_NORM**2 else 0)
            for cell in range(bins):
                for lane in range(lanes):
                    out[row, column, lane * bins + cell] = tents[cell, lane] * factor

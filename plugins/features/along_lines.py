"""Orientation descriptors that sit on a sketch's lines and on its silhouette."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

import numpy as np

from sketchseek import (
    Array,
    Count,
    Featurizer,
    InputError,
    ParameterError,
    Range,
    component,
    kernel,
    threads,
)

from .orientation import add_responses, gaussian_taps, gradient_row

type _Cell = Annotated[float, Range(0, 1, exclude_low=True)]

# Responses are pooled on a square of this side, and a descriptor may sit in each block of it.
_SIDE, _BLOCK = 64, 2
_BINS, _ORIENTATIONS, _MEANS_A_CELL = 4, 8, 3
# A folded half reaches this share of the width, so that a line down the middle is in both.
_HALF = 0.55
_EMPTY = 1e-3


@component
class LineDescriptors(Featurizer):
    """Square-rooted histograms of orientation, centred on the lines, each ending in its place.

    A descriptor on a grid changes whenever a line shifts, and one that moves with the line does
    not. Its last three values are x, y and whether it is of the silhouette.

    Parameters
    ----------
    cells : list of float
        A descriptor has 4 × 4 cells. There is one for each of these shares of the picture's side.
    silhouette_cells : list of float
        The same along the edge of the area that has ink on all four sides.
    points : int
        The most places to describe. With more, an even sample is taken.
    fold : bool
        Describe the right half as its mirror image, so that it does not matter which way a thing
        faces. This is twice as quick as the canvas's ``mirror``.
    sigma : float
        Of the Gaussian derivative, in pixels.
    position : float
        The weight of the two coordinates, which run from −0.5 to 0.5 before it.
    """

    cells: Sequence[_Cell] = (0.043, 0.075, 0.125)
    silhouette_cells: Sequence[_Cell] = (0.06, 0.14)
    points: Count = 320
    fold: bool = True
    sigma: Annotated[float, Range(0.3, 32)] = 0.8
    position: Annotated[float, Range(0)] = 1.5

    def check_params(self) -> None:
        super().check_params()
        if not self.cells:
            raise ParameterError("cells", "must list at least one size")

    def transform(self, X: Sequence[Array] | Array) -> Array:
        """``(n, sizes, points, 131)``. Places that a sketch does not need are all 0."""
        sizes, length = len(self.cells) + len(self.silhouette_cells), _BINS**2 * _ORIENTATIONS + 3
        descriptors = np.zeros((len(X), sizes, self.points, length), np.float32)
        for picture, out in zip(X, descriptors, strict=True):
            ink = np.ascontiguousarray(picture, np.float32)
            if ink.ndim != 2:
                raise InputError(f"line descriptors need grey pictures, not {ink.shape}")
            self._describe(ink, self.sigma, self.cells, 0, out)
            if self.silhouette_cells:
                rest = out[len(self.cells) :]
                self._describe(_enclosed(ink), 2 * self.sigma, self.silhouette_cells, 1, rest)
        return descriptors

    @threads(1)  # BLAS rounds differently on more
    def _describe(
        self, ink: Array, sigma: float, cells: Sequence[float], layer: int, out: Array
    ) -> None:
        responses = _responses(ink, gaussian_taps(sigma))
        places = _places(responses.sum(axis=1))
        places = np.column_stack([places, np.zeros(len(places), np.float32)])
        if self.fold:
            mirrored = places * np.array([-1, 1, 0], "f4") + np.array([1, 0, 1], "f4")
            places = np.concatenate([places, mirrored])
            places = places[places[:, 0] < _HALF]
        if len(places) > self.points:
            places = places[np.linspace(0, len(places) - 1, self.points).astype(int)]
        for cell, own in zip(cells, out, strict=False):
            tents = _tents(cell)
            down = (tents @ responses.reshape(_SIDE, -1)).reshape(-1, _SIDE)
            pooled = (down @ tents.T).reshape(len(tents), _ORIENTATIONS, -1).transpose(0, 2, 1)
            _gather(np.sqrt(pooled, order="C"), places, cell, self.position, layer, own)


@cache
def _tents(cell: float) -> Array:
    """The matrix that takes means out to the next cell's centre, at a few points a cell."""
    count = min(int(np.ceil(_MEANS_A_CELL / cell)), _SIDE)
    away = np.abs((np.arange(_SIDE) + 0.5) / _SIDE - (np.arange(count)[:, None] + 0.5) / count)
    return np.asarray(np.maximum(1 - away / cell, 0) / (cell * _SIDE), np.float32)


@kernel
def _enclosed(ink: Array) -> Array:
    """1 where there is ink to the left, right, top and bottom. Unlike a fill, this bridges gaps."""
    height, width = ink.shape
    inside = np.zeros((height, width), np.float32)
    top, bottom = np.full(width, height), np.full(width, -1)
    for y in range(height):
        left, right = width, -1
        for x in range(width):
            if ink[y, x] > 0.3:
                left, right, top[x], bottom[x] = min(left, x), x, min(top[x], y), y
        inside[y, left : right + 1] = 1
    for y in range(height):
        for x in range(width):
            inside[y, x] *= (top[x] <= y) & (y <= bottom[x])
    return inside


@kernel
def _responses(ink: Array, taps: Array) -> Array:
    """``(y, orientation, x)``: the gradient's mean size, on the smaller square."""
    height, width = ink.shape
    rows = np.zeros((_SIDE, _ORIENTATIONS, width), np.float32)
    scratch = np.zeros((2, width + 2 * taps.shape[1] - 2), np.float32)
    gradient = np.empty((2, width), np.float32)
    for y in range(height):
        gradient_row(ink, y, taps, scratch, gradient)
        add_responses(gradient[0], gradient[1], rows[y * _SIDE // height])
    responses = np.zeros((_SIDE, _ORIENTATIONS, _SIDE), np.float32)
    columns = (np.arange(width) * _SIDE // width).astype(np.uint64)
    share = np.float32(_SIDE * _SIDE / (height * width))
    for y in range(_SIDE):
        for o in range(_ORIENTATIONS):
            for x in range(width):
                responses[y, o, columns[x]] += share * rows[y, o, x]
    return responses


@kernel
def _places(strength: Array) -> Array:
    """The centre of gravity ``(x, y)``, in 0..1, of each block that a line runs through."""
    places, count = np.empty(((_SIDE // _BLOCK) ** 2, 2), np.float32), 0
    least = 0.5 * _BLOCK**2 * np.sum(strength**2) / (strength.sum() + 1e-12)
    for top in range(0, _SIDE, _BLOCK):
        for left in range(0, _SIDE, _BLOCK):
            total = sum_x = sum_y = 0.0
            for y in range(top, top + _BLOCK):
                for x in range(left, left + _BLOCK):
                    total += strength[y, x]
                    sum_x += strength[y, x] * (x + 0.5)
                    sum_y += strength[y, x] * (y + 0.5)
            if total > least:
                places[count, 0], places[count, 1] = sum_x / total / _SIDE, sum_y / total / _SIDE
                count += 1
    return places[:count]


@kernel
def _gather(
    pooled: Array, places: Array, cell: float, position: float, layer: int, out: Array
) -> None:
    """A unit descriptor for each row ``(x, y, is mirrored)`` of ``places``."""
    side = len(pooled)
    for index in range(len(places)):
        x, y, is_mirrored = places[index, 0], places[index, 1], places[index, 2] > 0
        own, energy = out[index], np.float32(0)
        for row in range(_BINS):
            at_y = int(np.floor(side * (y + (row - (_BINS - 1) / 2) * cell)))
            for column in range(_BINS):
                at_x = int(np.floor(side * (x + (column - (_BINS - 1) / 2) * cell)))
                if not (0 <= at_x < side and 0 <= at_y < side):
                    continue
                source = pooled[at_y, side - 1 - at_x if is_mirrored else at_x]
                target = own[(row * _BINS + column) * _ORIENTATIONS :]
                for o in range(_ORIENTATIONS):
                    target[o] = source[(_ORIENTATIONS - o) % _ORIENTATIONS if is_mirrored else o]
        for value in range(len(own)):
            energy += own[value] * own[value]
        scale = np.float32(1 / np.sqrt(np.maximum(energy, _EMPTY)))
        for value in range(len(own)):
            own[value] *= scale
        own[-3], own[-2], own[-1] = position * (x - 0.5), position * (y - 0.5), layer

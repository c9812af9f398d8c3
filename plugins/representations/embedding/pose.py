"""Keep how a photo is arranged in 392 bytes, and compare the part in a box with a sketch.

Halfway through an image encoder, a drawn ear and a photographed ear already look alike, and still
say where they are. So patches from that layer are projected on the axes along which sketches vary,
averaged over a coarse grid, and kept as signs.
"""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np

from sketchseek import Array, Component, Count, Range, component

from ...networks.base import unit
from .boxes import WHOLE_PHOTO

# A box and a sketch are compared at so many places each way.
_PLACES = 5
# A box within a cell or two shows only noise, which must not be blown up.
_FAINT = 0.25


@component
class Pose(Component):
    """The settings under the key ``pose``.

    Parameters
    ----------
    layer : int
        The encoder's layer whose patches are compared.
    grid : int
        Cells along each side of a photo.
    bits : int
        For each cell.
    """

    layer: Count = 7
    grid: Annotated[int, Range(2, 32)] = 7
    bits: Literal[8, 16, 32, 64, 128] = 64

    @property
    def width(self) -> int:
        return self.grid**2 * self.bits // 8

    def fit_sketches(self, patches: Array) -> Self:
        """``patches`` are ``(sketches, rows, columns, width)``."""
        self.__dict__.pop("_axes", None)
        usual = patches.mean(axis=0, dtype=np.float32)
        rows = _centred(patches - usual).reshape(-1, usual.shape[-1])
        spreads = rows.std(axis=0) + 1e-6
        variances, axes = np.linalg.eigh(np.cov(rows / spreads, rowvar=False))
        whitened = (axes / np.sqrt(np.maximum(variances, 1e-4)))[:, ::-1][:, : self.bits]
        whitened = np.pad(whitened, ((0, 0), (0, self.bits - whitened.shape[1])))
        self.axes_ = (whitened / np.maximum(spreads, 0.01)[:, None]).astype(np.float16)
        self.usual_sketch_ = usual @ self._axes
        return self

    def fit_photos(self, cells: Array) -> Self:
        self.usual_photo_ = cells.mean(axis=0, dtype=np.float32)
        return self

    @cached_property
    def _axes(self) -> Array:
        return self.axes_.astype(np.float32)

    def of_photo(self, patches: Array) -> Array:
        return np.asarray(_sampled((patches @ self._axes)[None], WHOLE_PHOTO[None], self.grid)[0])

    def pack(self, cells: Array) -> Array:
        return np.packbits(_centred(cells - self.usual_photo_).reshape(len(cells), -1) > 0, axis=1)

    def of_sketch(self, patches: Array, box: Array) -> Array:
        """``box`` is where the drawing lies in the picture that was encoded."""
        cells = patches @ self._axes - self.usual_sketch_
        return unit(_centred(_sampled(cells[None], box[None], _PLACES))[0])

    def likeness(self, sketch: Array, records: Array, boxes: Array) -> Array:
        """For one box of each photo, the mean over its places of the cosine with the sketch."""
        signs = np.unpackbits(records, axis=1).reshape(-1, self.grid, self.grid, self.bits)
        seen = _centred(_sampled(signs.astype(np.float32), boxes, _PLACES))
        squares = np.einsum("prcb,prcb->prc", seen, seen) + _FAINT**2 * self.bits / 4
        cosines = np.einsum("prcb,rcb->prc", seen, sketch) / np.sqrt(squares)
        return np.asarray(cosines.mean(axis=(1, 2)))


def _centred(cells: Array) -> Array:
    """What all the cells of a picture share says what it shows, and not how."""
    return np.asarray(cells - cells.mean(axis=(1, 2), keepdims=True))


def _sampled(cells: Array, boxes: Array, count: int) -> Array:
    """A box of each square grid as a grid of ``count``: interpolated, or averaged if it shrinks."""
    pictures, side, _, width = cells.shape
    starts, steps = side * boxes[:, :2], side * (boxes[:, 2:] - boxes[:, :2]) / count
    centres = starts[..., None] + steps[..., None] * (np.arange(count) + 0.5)
    gaps = np.abs(np.arange(side) + 0.5 - centres[..., None])
    tents = np.maximum(1 - gaps / np.maximum(steps, 1)[..., None, None], 1e-9)
    across, down = (tents / tents.sum(axis=-1, keepdims=True)).astype(np.float32).swapaxes(0, 1)
    rows = down @ cells.reshape(pictures, side, side * width)
    return np.asarray(across[:, None] @ rows.reshape(pictures, count, side, width))

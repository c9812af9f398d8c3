"""A line drawing, reduced to the path of the pen."""

from collections.abc import Iterable
from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sketchseek.data.arrays import Array
from sketchseek.data.ink import find_ink
from sketchseek.data.tracing import trace
from sketchseek.errors import InputError
from sketchseek.runtime.compiled import kernel

MAX_POINTS = 200_000
# The longer side of every drawing, in the units of `Sketch.points`.
_EXTENT = 2**15


@attrs.frozen(eq=False, repr=False)
class Sketch:
    """A drawing with its position, size and line width taken out.

    Build one with :meth:`from_strokes`, :meth:`from_offsets`, :meth:`from_image` or
    ``read_sketches``.

    Attributes
    ----------
    points : int16 array, (n, 2)
        Where the pen went, as ``(x, y)`` around the centre of the bounding box, with y down.
    joined : bool array, (n,), or None
        Whether the pen stayed down on its way to each point. None for a traced bitmap.
    name : str
        Where the drawing came from.
    unevenness : float
        Of a bitmap between its lines, in grey levels: about 0 for paper, and more for a scene.
    """

    points: Array
    joined: Array | None
    name: str = ""
    unevenness: float = 0.0

    @classmethod
    def from_strokes(cls, strokes: Iterable[ArrayLike], name: str = "") -> Self:
        """Read strokes in drawing order, each a sequence of ``(x, y)`` points with y down."""
        try:
            lines = [np.asarray(stroke, np.float64) for stroke in strokes]
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"strokes must be lists of (x, y) numbers: {error}") from error
        lines = [line for line in lines if line.size]
        if not lines:
            raise InputError("the drawing has no strokes")
        for line in lines:
            if line.ndim != 2 or line.shape[1] != 2:
                raise InputError(f"a stroke must have the shape (points, 2), not {line.shape}")
        points = np.concatenate(lines)
        if len(points) > MAX_POINTS:
            raise InputError(f"the drawing has {len(points):,} points; the limit is {MAX_POINTS:,}")
        if not np.isfinite(points).all():
            raise InputError("the strokes have coordinates that are not finite")
        joined = np.ones(len(points), np.bool_)
        joined[np.cumsum([0, *map(len, lines[:-1])])] = False
        return cls(_centred(points), joined, name)

    @classmethod
    def from_offsets(cls, offsets: ArrayLike, name: str = "") -> Self:
        """Read sketch-rnn's rows of ``(dx, dy, lifted)``, where 1 ends a stroke at that point."""
        rows = np.asarray(offsets)
        if rows.shape[1:] != (3,) or rows.dtype.kind not in "iuf":
            raise InputError(
                f"offsets must be numbers of the shape (points, 3), not {rows.dtype} {rows.shape}"
            )
        if not np.isin(rows[:, 2], (0, 1)).all():
            raise InputError("in rows of (dx, dy, lifted), the third value must be 0 or 1")
        # Rows of zeros pad a drawing to the length of its batch.
        rows = np.trim_zeros(rows, "b", axis=0)
        points = np.cumsum(rows[:, :2], axis=0, dtype=np.float64)
        return cls.from_strokes(np.split(points, np.flatnonzero(rows[:, 2]) + 1), name)

    @classmethod
    def from_image(cls, image: Image.Image | Array, name: str = "") -> Self:
        """Trace a bitmap: dark on light or light on dark, in any colour and line width."""
        if not isinstance(image, Image.Image):
            image = _as_image(np.asarray(image))
        mask, unevenness = find_ink(image)
        return cls(_centred(trace(mask)), None, name, unevenness)

    @property
    def strokes(self) -> list[Array] | None:
        """The strokes in drawing order, within -0.5..0.5. None for a bitmap, which has no order."""
        if self.joined is None:
            return None
        return np.split(self.points / _EXTENT, np.flatnonzero(~self.joined)[1:])

    def turned(self, degrees: float) -> Self:
        """Clockwise, and then centred and sized again."""
        if not degrees:
            return self
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return attrs.evolve(self, points=_centred(self.points @ [[cos, sin], [-sin, cos]]))

    def render(self, size: int, extent: float, line_width: float) -> Array:
        """Draw on a square of ``size`` pixels, as float32 ink from 0 (paper) to 1.

        The longer side of the drawing takes the share ``extent`` of the square.
        """
        points = self.points * np.float32(extent * size / _EXTENT) + np.float32((size - 1) / 2)
        joined = np.zeros(len(points), np.bool_) if self.joined is None else self.joined
        return _draw(points, joined, size, np.float32(line_width / 2))

    def __repr__(self) -> str:
        return f"Sketch({self.name!r}, {len(self.points)} points)"


def _as_image(pixels: Array) -> Image.Image:
    colour = pixels.ndim == 3 and pixels.shape[2] in (3, 4)
    if not (colour or pixels.ndim == 2) or pixels.size == 0 or pixels.dtype.kind not in "biuf":
        raise InputError(
            "a bitmap must be numbers of the shape (height, width) or (height, width, 3 or 4), "
            f"not {pixels.dtype} of the shape {pixels.shape}"
        )
    if pixels.dtype == np.uint8:
        return Image.fromarray(pixels)
    if colour:
        return Image.fromarray(np.rint(pixels / max(pixels.max(), 1) * 255).astype(np.uint8))
    return Image.fromarray(pixels.astype(np.float32))


def _centred(points: Array) -> Array:
    axes = np.ascontiguousarray(points.T) / 2  # halved, so that no difference overflows
    low, high = axes.min(axis=1), axes.max(axis=1)
    side = (high - low).max() or 1.0
    return np.ascontiguousarray(np.rint((axes.T - (low + high) / 2) / side * _EXTENT), np.int16)


@kernel
def _draw(points: Array, joined: Array, size: int, radius: np.float32) -> Array:
    """Anti-aliased ink within ``radius`` of each point, and of each half pixel of joined ones."""
    reach = radius + np.float32(0.5)
    span = int(2 * reach) + 1
    squared_distance = np.full((size, size), reach * reach, np.float32)
    for index in range(len(points)):
        end_x, end_y = points[index, 0], points[index, 1]
        back_x = back_y = np.float32(0)
        if joined[index]:
            back_x, back_y = points[index - 1, 0] - end_x, points[index - 1, 1] - end_y
        stamps = int(2 * np.sqrt(back_x * back_x + back_y * back_y)) + 1
        for stamp in range(stamps):
            along = np.float32(stamp) / np.float32(stamps)
            x, y = end_x + along * back_x, end_y + along * back_y
            left, top = max(int(x - reach + 1), 0), max(int(y - reach + 1), 0)
            for row in range(top, min(top + span, size)):
                line = squared_distance[row, left : left + span]
                dx, dy = np.float32(left) - x, np.float32(row) - y
                for column in range(len(line)):
                    line[column] = min(line[column], dx * dx + dy * dy)
                    dx += np.float32(1)
    ink = squared_distance.reshape(-1)
    for pixel in range(len(ink)):
        cover = min(reach - np.sqrt(ink[pixel]), np.float32(1))
        ink[pixel] = cover if ink[pixel] < reach * reach else np.float32(0)
    return squared_distance

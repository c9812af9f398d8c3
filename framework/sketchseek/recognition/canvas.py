"""Draw sketches at one size and line width."""

from collections.abc import Sequence
from typing import Annotated, Any

import attrs
import numpy as np

from sketchseek.components.base import component
from sketchseek.components.parameters import Range
from sketchseek.components.recognition import Transform
from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch


@component
class Canvas(Transform):
    """Draws each sketch, centred, on a square (Eitz 2012, 5.1).

    Parameters
    ----------
    size : int
        The side of the square, in pixels.
    extent : float
        The share of that side which the longer side of the drawing takes.
    line_width : float
        In pixels.
    """

    size: Annotated[int, Range(8, 2048)] = 256
    extent: Annotated[float, Range(0, 1, exclude_low=True)] = 0.8
    line_width: Annotated[float, Range(0.5, 64)] = 2.0

    def transform(self, X: Sequence[Sketch]) -> Array:
        """Float32 ink of the shape ``(n, size, size)``."""
        return np.stack([sketch.render(self.size, self.extent, self.line_width) for sketch in X])


@attrs.frozen
class Drawn(Sequence[Array]):
    """Sketches as pictures that are drawn on demand, since all at once would take gigabytes."""

    canvas: Canvas
    sketches: Sequence[Sketch]

    def __len__(self) -> int:
        return len(self.sketches)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return self.canvas.transform(self.sketches[index])
        return self.canvas.transform([self.sketches[index]])[0]

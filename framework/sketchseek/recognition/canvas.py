"""Draw sketches at one size and line width."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import attrs
import numpy as np

from sketchseek.components.base import component
from sketchseek.components.parameters import Range, Share
from sketchseek.components.recognition import Transform
from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError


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
    stretch : float
        0 keeps a drawing's proportions, and 1 makes it square.
    mirror : bool
        Describe each sketch by the mean of its own vector and its mirror image's.
    turns : list of float
        Add the sketch turned by each of these angles, in degrees, to that mean.
    """

    size: Annotated[int, Range(8, 2048)] = 256
    extent: Annotated[float, Range(0, 1, exclude_low=True)] = 0.8
    line_width: Annotated[float, Range(0.5, 64)] = 2.0
    stretch: Share = 0.0
    mirror: bool = False
    turns: Sequence[Annotated[float, Range(-180, 180)]] = ()

    def transform(self, X: Sequence[Sketch]) -> Array:
        """Float32 ink of the shape ``(n, size, size)``."""
        sketches = map(self._stretched, X)
        return np.stack([one.render(self.size, self.extent, self.line_width) for one in sketches])

    def strokes(self, X: Sequence[Sketch]) -> list[list[Array]]:
        """Each sketch's strokes, stretched as they would be drawn."""
        found = []
        for sketch in X:
            if (strokes := self._stretched(sketch).strokes) is None:
                raise InputError(
                    f"{sketch.name or 'the sketch'}: is a picture, which does not say how the pen "
                    "moved, and this featurizer reads strokes. Quick Draw's ndjson files have them."
                )
            found.append(strokes)
        return found

    def _stretched(self, sketch: Sketch) -> Sketch:
        if not self.stretch:
            return sketch
        sides = np.array([np.abs(axis).max() for axis in sketch.points.T], np.float32) + 1
        # The floor keeps the wobble of a straight line from being blown up.
        factors = (sides.max() / np.maximum(sides, sides.max() / 16)) ** self.stretch
        return attrs.evolve(sketch, points=(sketch.points * factors).astype(np.int16))


@attrs.frozen
class Drawn(Sequence[Array]):
    """Sketches as pictures that are drawn on demand, since all at once would take gigabytes."""

    draw: Callable[[Sequence[Sketch]], Any]
    sketches: Sequence[Sketch]
    turn: float = 0

    def __len__(self) -> int:
        return len(self.sketches)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return self.draw([sketch.turned(self.turn) for sketch in self.sketches[index]])
        return self.draw([self.sketches[index].turned(self.turn)])[0]

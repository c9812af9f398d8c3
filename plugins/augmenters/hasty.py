"""Teach a recogniser what drawings look like when they are made in a hurry."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np

from sketchseek import (
    Array,
    Component,
    Count,
    InputError,
    Range,
    Seed,
    Share,
    Sketch,
    SketchSet,
    component,
    parallel_map,
    unknown,
)

from ..datasets.quickdraw import QuickDraw
from .retracing import strokes_of

#: Quick Draw's words for which TU-Berlin has another.
RENAMED = {"computer": "computer monitor", "headphones": "head-phones", "television": "tv"}
# In sides of the drawing. With less line than this, there is no detail to leave out.
_PLAIN = 3
# Radians to a side, and height: of the waves that bend a drawing, and of those that shake it.
_WAVES = ((3, 0.04), (9, 0.012))
_SLIP = 0.01


@component
class Hasty(Component):
    """Adds unfinished, distorted copies of the training sketches, and doodles from Quick Draw.

    Parameters
    ----------
    copies : float
        For each training sketch, on average.
    drawn : float
        A copy has its first strokes, up to a share of the whole line between this and 1.
    distortion : float
        How far lines bend, shake and slip. 0 leaves them where they are.
    doodles : list of str
        The Quick Draw categories to add, each to the data's category of that name.
    per_category : int
        How many doodles of each. With many, any hasty drawing would be taken for one of these.
    """

    copies: Annotated[float, Range(0, 100)] = 0.25
    drawn: Share = 0.4
    distortion: Annotated[float, Range(0, 10)] = 1.0
    doodles: Sequence[str] = ()
    per_category: Count = 30
    random_state: Seed = 0

    def sources(self) -> list[Path]:
        return self._quickdraw().sources() if self.doodles else []

    def augment(self, data: SketchSet) -> SketchSet:
        self.check_params()
        made = parallel_map(self._copies, data.sketches, label="Drawing hasty copies")
        copies, own = (
            [one for some in made for one in some],
            data.labels.repeat(list(map(len, made))),
        )
        if not self.doodles:
            return SketchSet(copies, own, "hasty copies")
        known, doodles = set(data.labels.tolist()), self._quickdraw().load()
        labels = [word if word in known else RENAMED.get(word, word) for word in doodles.labels]
        for label in sorted(set(map(str, labels)) - known):
            raise InputError(
                f"doodles: for {data.description}, {unknown('category', label, known)}"
            )
        described = f"hasty copies and {len(doodles):,} doodles of {doodles.description}"
        return SketchSet([*copies, *doodles.sketches], [*own, *labels], described)

    def _quickdraw(self) -> QuickDraw:
        return QuickDraw(categories=self.doodles, limit=self.per_category)

    def _copies(self, sketch: Sketch) -> list[Sketch]:
        """They do not depend on what else is in the data."""
        rng = np.random.default_rng([self.random_state, zlib.crc32(sketch.points.tobytes())])
        count = int(self.copies + rng.random())
        return [self._distorted(self._unfinished(sketch, rng), rng) for _ in range(count)]

    def _unfinished(self, sketch: Sketch, rng: np.random.Generator) -> list[Array]:
        strokes = strokes_of(sketch)
        lengths = np.array([np.hypot(*np.diff(stroke, axis=0).T).sum() for stroke in strokes])
        enough = max(rng.uniform(self.drawn, 1) * lengths.sum(), _PLAIN)
        return strokes[: np.count_nonzero(np.cumsum(lengths) - lengths <= enough)]

    def _distorted(self, strokes: list[Array], rng: np.random.Generator) -> Sketch:
        points, sizes = np.concatenate(strokes), [len(stroke) for stroke in strokes]
        shifts = np.repeat(rng.normal(0, _SLIP, (len(sizes), 2)), sizes, axis=0)
        for frequency, height in _WAVES:
            phases = points @ rng.normal(0, frequency, (2, 3)) + rng.uniform(0, 2 * np.pi, 3)
            shifts += np.sin(phases) @ rng.normal(0, height, (3, 2))
        moved = points + self.distortion * shifts
        return Sketch.from_strokes(np.split(moved, np.cumsum(sizes)[:-1]))

"""Seeded doodles, for trying things out with no download."""

from pathlib import Path

import numpy as np

from sketchseek import Array, Count, Dataset, Seed, Share, Sketch, SketchSet, component


def _line(*coordinates: float) -> Array:
    corners = np.reshape(coordinates, (-1, 2))
    along = np.linspace(0, len(corners) - 1, 8 * len(corners) - 7)
    return np.column_stack([np.interp(along, np.arange(len(corners)), axis) for axis in corners.T])


def _arc(
    x: float, y: float, width: float, height: float, start: float = 0, end: float = 1
) -> Array:
    angles = 2 * np.pi * np.linspace(start, end, 32)
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)])


def _ring(count: int, radius: float) -> Array:
    angles = 2 * np.pi * (np.arange(count) / count - 0.25)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


# Strokes in drawing order, on a page of about 10 units with y down.
_TEMPLATES = {
    "boat": [_line(-5, 2, 5, 2, 3, 4, -3, 4, -5, 2), _line(0, 2, 0, -5), _line(0, -5, 4, 1, 0, 1)],
    "car": [
        _line(-5, 1, -5, -1, -3, -1, -2, -3, 2, -3, 3, -1, 5, -1, 5, 1, -5, 1),
        _arc(-3, 1.5, 1, 1),
        _arc(3, 1.5, 1, 1),
    ],
    "clock": [_arc(0, 0, 5, 5), _line(0, 0, 0, -4), _line(0, 0, 2.5, 1)],
    "cup": [
        _line(-3, -3, -2, 4, 2, 4, 3, -3),
        _arc(0, -3, 3, 0.8),
        _arc(2.6, 0, 2, 2, -0.25, 0.25),
    ],
    "face": [
        _arc(0, 0, 5, 5),
        _arc(0, 1, 2.5, 2, 0.05, 0.45),
        _arc(-2, -1.5, 0.5, 0.5),
        _arc(2, -1.5, 0.5, 0.5),
    ],
    "fish": [_arc(-1, 0, 4, 2), _line(3, 0, 5, -2, 5, 2, 3, 0), _arc(-3.3, -0.5, 0.3, 0.3)],
    "flower": [_arc(0, 0, 1, 1), _line(0, 1, 0, 8), *(_arc(x, y, 1, 1) for x, y in _ring(6, 2))],
    "house": [
        _line(-4, -1, -4, 5, 4, 5, 4, -1, -4, -1),
        _line(-5, -1, 0, -5, 5, -1),
        _line(-1, 5, -1, 2, 1, 2, 1, 5),
    ],
    "star": [_line(*_ring(5, 5)[[0, 2, 4, 1, 3, 0]].ravel())],
    "sun": [_arc(0, 0, 2.5, 2.5), *(_line(0.6 * x, 0.6 * y, x, y) for x, y in _ring(8, 5))],
    "tree": [_arc(0, -2, 3.5, 3), _line(-0.6, 1, -0.8, 5), _line(0.6, 1, 0.8, 5)],
    "umbrella": [
        _arc(0, -1, 5, 4, 0.5, 1),
        _line(-5, -1, 5, -1),
        _line(0, -1, 0, 4),
        _arc(-1, 4, 1, 1, 0, 0.5),
    ],
}


@component
class GeneratedSketches(Dataset):
    """Generated doodles of 12 categories. No person drew them, so scores on them are only a demo.

    Parameters
    ----------
    sloppiness : float
        How far strokes wobble, slip, tilt and go missing.
    """

    per_class: Count = 30
    sloppiness: Share = 0.6
    random_state: Seed = 0

    def sources(self) -> list[Path]:
        return []

    def load(self) -> SketchSet:
        rng = np.random.default_rng(self.random_state)
        labels = np.repeat(list(_TEMPLATES), self.per_class)
        sketches = [
            Sketch.from_strokes(self._doodle(_TEMPLATES[label], rng), f"{label}/{number}")
            for number, label in enumerate(labels)
        ]
        return SketchSet(sketches, labels, f"generated sketches (seed {self.random_state})")

    def _doodle(self, template: list[Array], rng: np.random.Generator) -> list[Array]:
        slop = self.sloppiness
        page = (np.eye(2) + rng.normal(0, 0.3 * slop, (2, 2))) * [rng.choice([-1, 1]), 1]
        strokes = [template[0], *(line for line in template[1:] if rng.random() > 0.3 * slop)]
        if rng.random() < slop:
            strokes.append(_line(*rng.uniform(-4, 4, 4)))
        drawn = []
        for stroke in strokes:
            waves = np.sin(stroke @ rng.normal(0, 0.6, (2, 2)) + rng.uniform(0, 2 * np.pi, 2))
            drawn.append((stroke + slop * (0.8 * waves + rng.normal(0, 0.5, 2))) @ page)
        return drawn

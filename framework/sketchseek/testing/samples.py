"""Small seeded inputs. Arrays are read-only, since stages share their values."""

from functools import cache, partial

import attrs
import numpy as np

from sketchseek.codes.columns import read_only
from sketchseek.data.arrays import Array
from sketchseek.data.scenes import Examples, Scene, SceneSet
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.recognition.canvas import Canvas

_SIDE = 64
_COLOURS = np.array([(110, 160, 235), (60, 140, 60), (210, 30, 30)])


@cache
def vectors() -> tuple[Array, Array]:
    """Three groups of positive vectors that lie well apart, and their labels."""
    rng, groups = np.random.default_rng(0), np.arange(90) % 3
    points = rng.random((3, 40))[groups] + 0.15 * rng.random((90, 40))
    return read_only(points.astype(np.float32)), np.array(["ant", "bee", "cat"])[groups]


def _zigzags() -> list[Sketch]:
    rng = np.random.default_rng(0)
    return [Sketch.from_strokes(rng.random((3, 4, 2))) for _ in range(8)]


def sketches() -> SketchSet:
    """Half of them are traced from bitmaps, and so have no strokes."""
    traced = [Sketch.from_image(1 - sketch.render(200, 0.9, 2)) for sketch in _zigzags()]
    return SketchSet([*_zigzags(), *traced], ["ant", "bee"] * 8)


@cache
def pictures() -> tuple[Array, Array]:
    return read_only(Canvas(size=_SIDE).transform(_zigzags())), np.arange(8) % 2


@cache
def strokes() -> tuple[list[list[Array]], Array]:
    """With what real drawings have: dots, a pen at rest, and any number of strokes."""
    rng = np.random.default_rng(0)
    drawn = [[rng.random((n, 2)) for n in (9, 1, 2, 30)[: 1 + one % 4]] for one in range(6)]
    drawn += [[np.zeros((1, 2))], [np.array([(0, 0), (0, 0), (1, 0)])]]
    placed = Canvas().strokes([Sketch.from_strokes(one) for one in drawn])
    return [list(map(read_only, one)) for one in placed], np.arange(8) % 2


@cache
def descriptors() -> Array:
    return read_only(np.random.default_rng(0).random((12, 12, 12, 16), np.float32))


def _labels(seed: int) -> Array:
    rng, labels = np.random.default_rng(seed), np.zeros((_SIDE, _SIDE), np.uint8)
    labels[rng.integers(16, 40) :] = 1
    top, left = rng.integers(34, 50), rng.integers(44)
    labels[top : top + 12, left : left + 20 * (seed % 4 > 0)] = 2
    return labels


def _photo(seed: int) -> Array:
    noise = np.random.default_rng(seed).integers(-15, 15, (_SIDE, _SIDE, 3))
    return read_only((_COLOURS[_labels(seed)] + noise).astype(np.uint8))


def scenes() -> SceneSet:
    """Sky, grass, and in most scenes a car."""
    made = [Scene(str(n), partial(_photo, n), partial(_labels, n)) for n in range(16)]
    return SceneSet(("sky", "grass", "car"), made)


def examples(pretrained: tuple[str, ...] = ()) -> Examples:
    data = scenes()
    names = Vocabulary(sorted({*data.classes, *pretrained}))
    layouts = [data.layout(scene, names).compact() for scene in data.train]
    fixed = [attrs.evolve(one, masks=read_only(one.masks)) for one in layouts]
    return Examples(names, data.train, fixed)

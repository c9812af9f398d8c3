"""Seeded cartoon scenes with attribute masks, for trying things out with no download."""

from collections.abc import Mapping
from functools import partial
from itertools import permutations
from pathlib import Path

import attrs
import numpy as np
from PIL import Image, ImageDraw

from sketchseek import VOID, Array, Count, Dataset, Scene, SceneSet, Seed, TextCase, component

_SIZE = 128
_CLASSES = (VOID, "sky", "grass", "road", "car", "house", "tree")
_PAINTS = {"red": (205, 35, 35), "yellow": (235, 210, 40), "blue": (40, 70, 200)}
_STRIPED = "striped"
# Outlines in the unit square, and the height for each unit of width.
_SHAPES = {
    "car": (
        [(0, 1), (0, 0.45), (0.2, 0.4), (0.3, 0), (0.7, 0), (0.8, 0.4), (1, 0.45), (1, 1)],
        0.55,
    ),
    "house": ([(0.1, 1), (0.1, 0.45), (0, 0.45), (0.5, 0), (1, 0.45), (0.9, 0.45), (0.9, 1)], 1.2),
    "tree": ([(0.4, 1), (0.4, 0.8), (0, 0.8), (0.5, 0), (1, 0.8), (0.6, 0.8), (0.6, 1)], 1.5),
}


@attrs.frozen
class _Thing:
    name: str
    paint: str | None
    striped: bool
    box: tuple[float, float, float, float]

    @property
    def words(self) -> str:
        return f"{self.paint} {self.name}" if self.paint else self.name


@attrs.frozen
class _Plan:
    horizon: float
    kerb: float
    things: tuple[_Thing, ...]
    seed: int


@component
class GeneratedScenes(Dataset):
    """Generated streets with painted cars and houses. They are cartoons, so scores are only a demo.

    Cars and houses have masks for their colour and for stripes. The text queries ask for one
    painted car to the left of another, and for pairs of things.
    """

    train: Count = 150
    database: Count = 1000
    queries: Count = 50
    random_state: Seed = 0

    def sources(self) -> list[Path]:
        return []

    def load(self) -> SceneSet:
        splits, plans = {}, {}
        for number, split in enumerate(("train", "database", "queries")):
            rng = np.random.default_rng([self.random_state, number])
            plans[split] = {f"{split}-{n}": _plan(rng) for n in range(getattr(self, split))}
            splits[split] = [
                Scene(
                    name, partial(_photo, plan), partial(_labels, plan), partial(_attributes, plan)
                )
                for name, plan in plans[split].items()
            ]
        return SceneSet(
            _CLASSES,
            splits["train"],
            splits["database"],
            splits["queries"],
            texts=_texts(plans["database"]),
            attributes=(*_PAINTS, _STRIPED),
            description=f"generated scenes (seed {self.random_state})",
        )


def _plan(rng: np.random.Generator) -> _Plan:
    horizon, kerb = rng.uniform(0.3, 0.45), rng.uniform(0.58, 0.68)
    things = []
    for names, ground in ((("house", "tree"), kerb - 0.06), (("car",), 0.9)):
        for slot in rng.permutation(3)[: rng.integers(4)]:
            name, width = str(rng.choice(names)), rng.uniform(0.18, 0.27)
            left = (slot + 0.06 + rng.random() * (0.88 - 3 * width)) / 3
            bottom = ground + rng.uniform(-0.04, 0.04)
            box = left, bottom - width * _SHAPES[name][1], left + width, bottom
            paint = None if name == "tree" else str(rng.choice(list(_PAINTS)))
            things.append(_Thing(name, paint, bool(paint) and rng.random() < 0.25, box))
    return _Plan(horizon, kerb, tuple(things), int(rng.integers(2**31)))


def _instances(plan: _Plan) -> Array:
    """0, 1 and 2 for sky, grass and road, and from 3 the things."""
    image = Image.new("L", (_SIZE, _SIZE))
    draw = ImageDraw.Draw(image)
    for value, top in enumerate((plan.horizon, plan.kerb), 1):
        draw.rectangle((0, top * _SIZE, _SIZE, _SIZE), value)
    for value, thing in enumerate(plan.things, 3):
        low, high = np.reshape(thing.box, (2, 2))
        corners = _SIZE * (low + (high - low) * _SHAPES[thing.name][0])
        draw.polygon(corners.ravel().tolist(), value)
    return np.asarray(image)


def _labels(plan: _Plan) -> Array:
    values = np.array([1, 2, 3, *(_CLASSES.index(thing.name) for thing in plan.things)], np.uint8)
    return np.asarray(values[_instances(plan)])


def _attributes(plan: _Plan) -> Mapping[str, Array]:
    instances = _instances(plan)
    having = {paint: [thing.paint == paint for thing in plan.things] for paint in _PAINTS}
    having[_STRIPED] = [thing.striped for thing in plan.things]
    return {name: np.array([False] * 3 + flags)[instances] for name, flags in having.items()}


def _photo(plan: _Plan) -> Array:
    rng, instances = np.random.default_rng(plan.seed), _instances(plan)
    paints = [_PAINTS[thing.paint] if thing.paint else (25, 95, 40) for thing in plan.things]
    colours = np.array([(160, 205, 240), (105, 170, 75), (110, 110, 115), *paints])
    picture = (colours + rng.normal(0, 8, colours.shape)).astype(np.float32)[instances]
    striped = np.array([False] * 3 + [thing.striped for thing in plan.things])[instances]
    picture[striped & (np.arange(_SIZE) // 2 % 2 == 0)] *= 0.6
    picture = picture * rng.uniform(0.85, 1.1) + 5 * rng.standard_normal(picture.shape, np.float32)
    return np.asarray(np.clip(picture, 0, 255), np.uint8)


def _texts(plans: Mapping[str, _Plan]) -> list[TextCase]:
    answers: dict[str, set[str]] = {}
    for name, plan in plans.items():
        for a, b in permutations(plan.things, 2):
            if a.name == b.name == "car" and a.paint != b.paint and a.box[2] < b.box[0]:
                answers.setdefault(f"{a.words} to the left of a {b.words}", set()).add(name)
            elif a.name == "car" != b.name:
                answers.setdefault(f"a {a.words} and a {b.words}", set()).add(name)
    return [TextCase(text, frozenset(names)) for text, names in sorted(answers.items())]

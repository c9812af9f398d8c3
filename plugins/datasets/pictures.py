"""Pictures as items, and whether a set's are sketches or photos."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import attrs
import numpy as np
from PIL import Image

from sketchseek import (
    IMAGE_SUFFIXES,
    Array,
    File,
    InputError,
    ItemSet,
    Judgement,
    Sketch,
    read_photo,
    read_sketch_file,
    say_once,
)

from .splits import Splits, decide, in_order

PICTURE_SUFFIXES = IMAGE_SUFFIXES | {".svg", ".svgz"}
_SAMPLE, _SIDE = 25, 128


def reader(file: File, view: str) -> Callable[[], Any]:
    return partial(_nameless_sketch if view == "sketch" else read_photo, file)


def _nameless_sketch(file: File) -> Sketch:
    """Its path would tell a method its class."""
    sketch, _ = next(read_sketch_file(file))
    return attrs.evolve(sketch, name="")


def view_of(where: object, files: Sequence[File], how_to_change: str) -> str:
    """ "sketch" or "image", going by a sample. It says which, since nothing else has told."""
    votes = []
    for file in files[:: len(files) // _SAMPLE + 1]:
        with suppress(InputError):  # loading reports it
            votes.append(file.suffix not in IMAGE_SUFFIXES or _is_drawing(read_photo(file)))
    are_sketches = 2 * sum(votes) >= len(votes)
    looks = "sketches" if are_sketches else "photos"
    say_once(f"{where}: its pictures look like {looks}. If they are not, {how_to_change}.")
    return "sketch" if are_sketches else "image"


def _is_drawing(photo: Array) -> bool:
    """A drawing is nearly all paper, with no broad patch of another shade."""
    small = Image.fromarray(photo).resize((_SIDE, _SIDE), Image.Resampling.NEAREST)
    pixels = np.asarray(small, np.int16)
    is_paper = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2) < 40
    return bool(is_paper.mean() > 0.7)


@attrs.define
class Picture:
    """What a table or an annotation file says of one picture."""

    name: str
    file: File
    labels: list[str] = attrs.Factory(list)
    captions: list[str] = attrs.Factory(list)


def described(
    where: object,
    pictures: Sequence[Picture],
    parts: Mapping[str, Sequence[int]],
    given: Splits,
    description: str,
    view: str = "image",
) -> ItemSet:
    """The pictures, and then each caption as a query whose answer is its picture."""
    roles = decide(where, parts, given, range(len(pictures)), lambda n: pictures[n].name)
    used, splits = in_order(roles)
    own = [pictures[position] for position in used]
    texts = [(n, k, text) for n, one in enumerate(own) for k, text in enumerate(one.captions, 1)]
    rows = np.array([*range(len(own)), *(n for n, _, _ in texts)])
    views = {view: [*(reader(one.file, view) for one in own), *[None] * len(texts)]}
    labels, names = _labels(own), [one.name for one in own]
    items = ItemSet(
        views | ({"text": [*[None] * len(own), *(text for *_, text in texts)]} if texts else {}),
        labels=None if labels is None else labels[rows],
        names=[*names, *(f"{names[n]}-caption-{k}" for n, k, _ in texts)],
        splits=None if splits is None else np.array(splits)[rows],
        description=description,
    )
    answers = [*[None] * len(own), *(Judgement([names[n]], type="caption") for n, _, _ in texts)]
    return attrs.evolve(items, pairs=np.array(names)[rows], judgements=answers) if texts else items


def _labels(pictures: Sequence[Picture]) -> Array | None:
    classes = sorted({label for picture in pictures for label in picture.labels})
    if not classes:
        return None
    if all(len(picture.labels) == 1 for picture in pictures):
        return np.array([picture.labels[0] for picture in pictures])
    column = {label: position for position, label in enumerate(classes)}
    flags = np.zeros((len(pictures), len(classes)), np.bool_)
    for row, picture in zip(flags, pictures, strict=True):
        row[[column[label] for label in picture.labels]] = True
    return flags

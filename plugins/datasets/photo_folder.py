"""Photos in one sub-folder for each class, and maybe sketches beside them."""

import re
from collections.abc import Sequence
from functools import partial

import attrs

from sketchseek import (
    IMAGE_SUFFIXES,
    File,
    InputError,
    ItemSet,
    Sketch,
    Source,
    component,
    read_photo,
    read_sketch_file,
)

from .class_folders import Place, label_of, places, short_names, split_files
from .locations import AtPath
from .splits import Splits


@component
class PhotoFolder(AtPath):
    """A folder or zip of ``CLASS/`` folders, which may lie in ``train/`` and ``test/``.

    With ``photo/CLASS/`` beside ``sketch/CLASS/``, the sketches are read too. A sketch ``STEM`` or
    ``STEM-N`` is paired with the photo ``STEM`` of its class.
    """

    def load(self) -> ItemSet:
        source = Source(self.path)
        return read_pictures(source, source.files, source.path.resolve().name, self.splits)


def read_pictures(
    source: Source, files: Sequence[File], description: str, given: Splits
) -> ItemSet:
    pictures = [file for file in files if file.suffix in IMAGE_SUFFIXES or file.suffix == ".svg"]
    rows, splits = split_files(source, list(zip(pictures, places(pictures), strict=True)), given)
    if all(place.view == "sketch" for _, place in rows):
        raise InputError(f"{source.path}: holds no photos ({' '.join(sorted(IMAGE_SUFFIXES))})")
    views = {"image": [None if p.view == "sketch" else partial(read_photo, f) for f, p in rows]}
    pairs = None
    if any(place.view == "sketch" for _, place in rows):
        sketches = [partial(nameless_sketch, f) if p.view == "sketch" else None for f, p in rows]
        views, pairs = {**views, "sketch": sketches}, _pairs(rows)  # type: ignore[dict-item]
    return ItemSet(
        views,
        labels=[label_of(*row) for row in rows],
        names=short_names([file for file, _ in rows]),
        splits=splits,
        pairs=pairs,
        description=description,
    )


def nameless_sketch(file: File) -> Sketch:
    """Its path would tell a method its class."""
    sketch, _ = next(read_sketch_file(file))
    return attrs.evolve(sketch, name="")


def _pairs(rows: Sequence[tuple[File, Place]]) -> list[int]:
    """The position of each item's photo, or its own where it has none."""
    photos = {(p.label, f.name.stem): n for n, (f, p) in enumerate(rows) if p.view != "sketch"}

    def photo_of(position: int, file: File, place: Place) -> int:
        stems = (file.name.stem, re.sub(r"[-_]\d+$", "", file.name.stem))
        found = (photos[key] for stem in stems if (key := (place.label, stem)) in photos)
        return next(found, position) if place.view == "sketch" else position

    return [photo_of(position, *row) for position, row in enumerate(rows)]

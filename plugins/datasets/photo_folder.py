"""Photos in one sub-folder for each class, and maybe sketches beside them."""

import re
from collections.abc import Sequence
from typing import Literal

from sketchseek import IMAGE_SUFFIXES, File, InputError, ItemSet, Source, component, say_once

from .class_folders import Place, label_of, places, short_names, split_files
from .locations import AtPath
from .pictures import PICTURE_SUFFIXES, reader, view_of
from .splits import Splits

View = Literal["image", "sketch"] | None
# Sketchy's archives repeat every picture under several crops, of which this keeps the plain one.
_TRANSFORMED = re.compile(r"(?:^|/)tx_(?!0{12})[01]{12}/")


@component
class PhotoFolder(AtPath):
    """A folder or zip of ``CLASS/`` folders, which may lie in ``train/`` and ``test/``.

    With ``photo/CLASS/`` beside ``sketch/CLASS/``, the sketches are read too. A sketch ``STEM`` or
    ``STEM-N`` is paired with the photo ``STEM`` of its class.

    Parameters
    ----------
    view : "image", "sketch" or None
        Read only the photos, or only the sketches beside them.
    """

    view: View = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return int(any(file.suffix in IMAGE_SUFFIXES for file in source.files))

    @classmethod
    def suits(cls, source: Source, view: str | None) -> int:
        if view is None:
            files = [file for file in source.files if file.suffix in PICTURE_SUFFIXES]
            if any(place.view for place in places(files)):
                return 2
            view = view_of(
                source.path,
                files,
                "give `dataset` a `path` and the `name` sketch-folder or photo-folder",
            )
        return 0 if view == "sketch" else 2

    def load(self) -> ItemSet:
        source = Source(self.path)
        return read_pictures(source, source.path.resolve().name, self.view, self.splits)


def read_pictures(source: Source, description: str, view: View, given: Splits = None) -> ItemSet:
    pictures = (file for file in source.files if file.suffix in PICTURE_SUFFIXES)
    files = [file for file in pictures if not _TRANSFORMED.search(str(file.name))]
    rows = [row for row in zip(files, places(files), strict=True) if view in (None, _view(row[1]))]
    if not rows:
        wanted = "sketch/ beside a photo/" if view == "sketch" else "photos"
        raise InputError(f"{source.path}: holds no {wanted}")
    rows, splits = split_files(source, rows, given)
    if classes := sorted({place.label for _, place in rows} - {""}):
        some = ", ".join(classes[:3]) + ", ..." * (len(classes) > 3)
        say_once(f"{source.path}: {len(rows):,} pictures in {len(classes):,} classes ({some})")
    views = sorted({_view(place) for _, place in rows})
    return ItemSet(
        {
            v: [reader(file, v) if _view(place) == v else None for file, place in rows]
            for v in views
        },
        labels=[label_of(*row) for row in rows] if any(p.label for _, p in rows) else None,
        names=short_names([file for file, _ in rows]),
        splits=splits,
        pairs=_pairs(rows) if len(views) > 1 else None,
        description=description,
    )


def _view(place: Place) -> str:
    return place.view or "image"


def _pairs(rows: Sequence[tuple[File, Place]]) -> list[int]:
    """The position of each item's photo, or its own where it has none."""
    photos = {(p.label, f.name.stem): n for n, (f, p) in enumerate(rows) if p.view != "sketch"}

    def photo_of(position: int, file: File, place: Place) -> int:
        stems = (file.name.stem, re.sub(r"[-_]\d+$", "", file.name.stem))
        found = (photos[key] for stem in stems if (key := (place.label, stem)) in photos)
        return next(found, position) if place.view == "sketch" else position

    return [photo_of(position, *row) for position, row in enumerate(rows)]

"""Annotations as the labelme desktop program writes them."""

import base64
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from sketchseek import (
    VOID,
    File,
    InputError,
    SceneSet,
    Source,
    component,
    decode_image,
    naming,
    photo_pixels,
)

from .outlines import Outlined, Shape, WithOutlines, box_corners, declared_size, outlined_scenes
from .scene_files import scene_set

_UNLABELLED = ("__ignore__", "_background_")


@component
class LabelMeJSON(WithOutlines):
    """A folder or zip of labelme JSON files, each with its photo beside it or embedded.

    Polygons, rectangles, circles and masks are read. Lines and points have no area.
    """

    @classmethod
    def claim(cls, source: Source) -> int:
        some = islice((file for file in source.files if file.suffix == ".json"), 5)
        return 2 * any(b'"shapes"' in file.read_bytes() for file in some)

    def load(self) -> SceneSet:
        source, rows, files = Source(self.path), [], defaultdict(list)
        for file in source.files:
            files[file.name.name].append(file)
        for file in source.files:
            record = file.read_json() if file.suffix == ".json" else None
            if isinstance(record, dict) and "shapes" in record:
                rows.append(_outlined(file, record, files))
        return scene_set(source, *outlined_scenes(rows, self.outlines_in), splits=self.splits)


def _outlined(
    file: File, record: Mapping[str, Any], files: Mapping[str, Sequence[File]]
) -> Outlined:
    def embedded() -> Image.Image:
        with naming(file.path):
            return decode_image(base64.b64decode(file.read_json()["imageData"]))

    try:
        declared = declared_size(record.get("imageWidth"), record.get("imageHeight"))
        shapes = list(_shapes(record["shapes"]))
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file.path}: is not valid labelme JSON: {error!r}") from error
    name = file.name.with_suffix("").as_posix()
    if not record.get("imageData"):
        return Outlined.of(name, _photo(file, record, files), shapes, declared, file.path)
    return Outlined(
        name,
        lambda: photo_pixels(embedded()),
        lambda: ImageOps.exif_transpose(embedded()).size,
        shapes,
        declared,
        file.path,
    )


def _photo(file: File, record: Mapping[str, Any], files: Mapping[str, Sequence[File]]) -> File:
    """A path from the annotator's machine leads nowhere, so its file name is looked for."""
    written = PurePosixPath(str(record.get("imagePath")).replace("\\", "/"))
    namesakes = files.get(written.name, [])
    for place in (written, written.name):
        for photo in namesakes:
            if str(photo.name) == posixpath.normpath(file.name.parent / place):
                return photo
    if not namesakes:
        raise InputError(f"{file.path}: its photo {written} is not in the data set")
    if len(namesakes) > 1:
        first, second, *_ = (photo.name for photo in namesakes)
        raise InputError(f"{file.path}: its photo {written} could be {first} or {second}")
    return namesakes[0]


def _shapes(records: list[Mapping[str, Any]]) -> Iterator[Shape]:
    for record in records:
        name = VOID if record["label"] in _UNLABELLED else str(record["label"]).strip()
        points, form = np.array(record["points"], float), record.get("shape_type") or "polygon"
        if form in ("polygon", "oriented_rectangle"):
            yield Shape(name, [points.reshape(-1, 2)])
        elif form == "rectangle":
            yield Shape(name, [box_corners(*points.min(axis=0), *points.max(axis=0))])
        elif form == "circle":
            turns = np.linspace(0, 2 * np.pi, 64)
            ring = np.column_stack([np.cos(turns), np.sin(turns)])
            yield Shape(name, [points[0] + np.linalg.norm(points[1] - points[0]) * ring])
        elif form == "mask":
            mask = np.asarray(decode_image(base64.b64decode(record["mask"])).convert("L")) > 0
            yield Shape(name, [box_corners(*points[0], *(points[1] + 1))], mask.copy)

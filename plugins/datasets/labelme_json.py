"""Annotations as the labelme desktop program writes them."""

import base64
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from sketchseek import (
    VOID,
    Array,
    File,
    InputError,
    SceneSet,
    Source,
    component,
    decode_image,
    naming,
    photo_pixels,
    read_photo,
)

from .locations import AtPath
from .outlines import Shape, box_corners, outlined_scenes
from .scene_files import scene_set

_UNLABELLED = ("__ignore__", "_background_")


@component
class LabelMeJSON(AtPath):
    """A folder or zip of labelme JSON files, each with its photo beside it or embedded.

    Polygons, rectangles, circles and masks are read. Lines and points have no area.
    """

    @classmethod
    def claim(cls, source: Source) -> int:
        some = islice((file for file in source.files if file.suffix == ".json"), 5)
        return 2 * any(b'"shapes"' in file.read_bytes() for file in some)

    def load(self) -> SceneSet:
        source, rows = Source(self.path), []
        files = {file.name.as_posix(): file for file in source.files}
        for file in source.files:
            record = file.read_json() if file.suffix == ".json" else None
            if isinstance(record, dict) and "shapes" in record:
                try:
                    size = int(record["imageWidth"]), int(record["imageHeight"])
                    shapes = list(_shapes(record["shapes"]))
                except (LookupError, TypeError, ValueError) as error:
                    raise InputError(
                        f"{file.path}: is not valid labelme JSON: {error!r}"
                    ) from error
                name = file.name.with_suffix("").as_posix()
                rows.append((name, _photo(file, record, files), partial(tuple, size), shapes))
        return scene_set(source, *outlined_scenes(rows))


def _photo(file: File, record: Mapping[str, Any], files: Mapping[str, File]) -> Callable[[], Array]:
    def embedded() -> Array:
        with naming(file.path):
            return photo_pixels(decode_image(base64.b64decode(file.read_json()["imageData"])))

    if record.get("imageData"):
        return embedded
    relative = PurePosixPath(str(record.get("imagePath")).replace("\\", "/"))
    photo = files.get(os.path.normpath(file.name.parent / relative).replace(os.sep, "/"))
    if photo is None:
        raise InputError(f"{file.path}: its photo {relative} is not in the data set")
    return partial(read_photo, photo)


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

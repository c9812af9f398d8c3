"""COCO instance and panoptic annotations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import compress, islice
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from sketchseek import (
    IMAGE_SUFFIXES,
    Array,
    File,
    InputError,
    SceneSet,
    Source,
    component,
    read_image,
    read_photo,
    unknown,
)

from .locations import AtPath
from .outlines import Shape, box_corners, outlined_scenes
from .scene_files import scene_set


@component
class Coco(AtPath):
    """A folder or zip with photos and COCO JSON: instances, or panoptic with its PNG folder.

    Parameters
    ----------
    annotations : list of str or None
        The names of the JSON files to read. By default, the panoptic ones if there are any, and
        else those with instances. Beside others, one with "val" in its name, or in a folder
        ``val`` or ``valid``, is the test split.
    """

    annotations: Sequence[str] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return 3 * any(_files_with(source, b'"category_id"'))

    def load(self) -> SceneSet:
        source = Source(self.path)
        chosen = self._annotation_files(source)
        parts = []
        for file in chosen:
            try:
                parts.append(list(_photos(file, source)))
            except InputError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                raise InputError(f"{file.path}: is not valid COCO JSON: {error!r}") from error
        classes, scenes = outlined_scenes(row for part in parts for row in part)
        is_test = [_is_test(file) for file, part in zip(chosen, parts, strict=True) for _ in part]
        test = [] if all(is_test) else list(compress(scenes, is_test))
        return scene_set(source, classes, scenes, test=test)

    def _annotation_files(self, source: Source) -> list[File]:
        if self.annotations is None:
            instances = (
                f for f in _files_with(source, b'"category_id"') if "keypoints" not in f.name.stem
            )
            return list(_files_with(source, b'"segments_info"')) or list(instances)
        files = {file.name.name: file for file in source.files if file.suffix == ".json"}
        for name in set(self.annotations) - files.keys():
            raise InputError(f"{source.path}: {unknown('annotation file', name, files)}")
        return [files[name] for name in self.annotations]


def _is_test(file: File) -> bool:
    return "val" in file.name.stem or file.name.parent.name in ("val", "valid", "validation")


def _files_with(source: Source, key: bytes) -> Iterator[File]:
    # A COCO set has a handful of JSON files. Thousands are some other layout.
    some = islice((file for file in source.files if file.suffix == ".json"), 20)
    return (file for file in some if key in file.read_bytes())


def _photos(file: File, source: Source) -> Iterator[Any]:
    record = file.read_json()
    pictures = [other for other in source.files if other.suffix in IMAGE_SUFFIXES]
    # The PNGs of a panoptic file are in the folder that has its name.
    segments = {f.name.name: f for f in pictures if f.name.parent.name == file.name.stem}
    photos = defaultdict(list)
    for picture in pictures:
        if picture.name.parent.name != file.name.stem:
            photos[picture.name.name].append(picture)
    names = {category["id"]: _name(category["name"]) for category in record["categories"]}
    annotations = defaultdict(list)
    for annotation in record["annotations"]:
        annotations[annotation["image_id"]].append(annotation)
    for image in record["images"]:
        written = PurePosixPath(image["file_name"].replace("\\", "/"))
        photo, size = (
            _the_photo(written, photos[written.name], file),
            (image["width"], image["height"]),
        )
        shapes = [
            s for one in annotations[image["id"]] for s in _shapes(one, size, names, segments)
        ]
        name = photo.name.with_suffix("").as_posix() if photos[written.name][1:] else written.stem
        yield name, partial(read_photo, photo), partial(tuple, size), shapes


def _the_photo(written: PurePosixPath, namesakes: list[File], annotations: File) -> File:
    """Photos of several splits can share a name. Then the folder has to tell."""
    if not namesakes:
        raise InputError(
            f"{annotations.path}: names the photo {written.name}, which is not in the data set"
        )
    folders = (
        *written.parts[-2:-1],
        annotations.name.parent.name,
        annotations.name.stem.split("_")[-1],
    )
    for found in namesakes, *([f for f in namesakes if f.name.parent.name == n] for n in folders):
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"{annotations.path}: {written} could be {namesakes[0].name} or {namesakes[1].name}"
    )


def _name(category: str) -> str:
    return category.removesuffix("-merged").removesuffix("-other").removesuffix("-stuff")


def _shapes(
    annotation: Any, size: tuple[int, int], names: Mapping[int, str], segments: Mapping[str, File]
) -> Iterator[Shape]:
    whole = [box_corners(0, 0, *size)]
    if "segments_info" in annotation:
        ids = defaultdict(list)
        for segment in annotation["segments_info"]:
            ids[names[segment["category_id"]]].append(segment["id"])
        for name, own in ids.items():
            yield Shape(name, whole, partial(_segments, segments[annotation["file_name"]], own))
        return
    name, outline = names[annotation["category_id"]], annotation.get("segmentation")
    if isinstance(outline, dict):
        yield Shape(name, whole, partial(_run_lengths, outline["counts"], outline["size"]))
    elif outline:
        yield Shape(name, [np.array(polygon, float).reshape(-1, 2) for polygon in outline])
    else:
        x, y, width, height = annotation["bbox"]
        yield Shape(name, [box_corners(x, y, x + width, y + height)])


def _segments(file: File, ids: Sequence[int]) -> Array:
    return np.isin(np.asarray(read_image(file).convert("RGB"), np.int32) @ [1, 2**8, 2**16], ids)


def _run_lengths(counts: str | Sequence[int], shape: Sequence[int]) -> Array:
    """Runs of off and on, down the columns."""
    runs = _unpack(counts) if isinstance(counts, str) else list(counts)
    if sum(runs) != shape[0] * shape[1] or min(runs) < 0:
        raise InputError(f"a COCO run-length mask does not fill its size, {list(shape)}")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape[::-1]).T


def _unpack(text: str) -> list[int]:
    """Signed numbers in groups of five bits. From the fourth, each is added to the last but one."""
    runs: list[int] = []
    value = shift = 0
    for group in (ord(character) - 48 for character in text):
        value, shift = value | (group & 31) << shift, shift + 5
        if not group & 32:
            value -= (1 << shift) if group & 16 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs

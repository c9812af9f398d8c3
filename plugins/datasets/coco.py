"""COCO instance and panoptic annotations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from sketchseek import Array, File, InputError, SceneSet, Source, component, read_image, say_once

from .coco_files import PhotoFinder, chosen_files, files_with, part_of, reading
from .outlines import Outlined, Shape, WithOutlines, box_corners, declared_size, outlined_scenes
from .scene_files import listed_parts, scene_set
from .splits import by_folder, kind_of


@component
class Coco(WithOutlines):
    """A folder or zip with photos and COCO JSON: instances and stuff, or panoptic with its PNGs.

    A file's name or folder tells its split. What several files say of one photo is put together.

    Parameters
    ----------
    annotations : list of str or None
        The names of the JSON files to read. By default, the panoptic ones if there are any, and
        else all with outlines or boxes, but not a detector's results.
    """

    annotations: Sequence[str] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        # A COCO set has a handful of JSON files. Thousands are some other layout.
        return 3 * any(files_with(source, b'"category_id"', among=20))

    def load(self) -> SceneSet:
        source = Source(self.path)
        records, finder = self._records(source), PhotoFinder(source)
        rows: dict[File, Outlined] = {}
        photos: dict[str, list[File]] = defaultdict(list)
        for file, record in records.items():
            with reading(file):
                for photo, row in _outlined(file, record, finder):
                    earlier = rows[photo].shapes if photo in rows else []
                    if earlier and rows[photo].declared != row.declared:
                        raise InputError(
                            f"{file.path}: {row.name} has another size in {rows[photo].origin}"
                        )
                    rows[photo] = attrs.evolve(row, shapes=[*earlier, *row.shapes])
                    photos[part_of(file)].append(photo)
        classes, scenes = outlined_scenes(rows.values(), self.outlines_in)
        scene_of = dict(zip(rows, scenes, strict=True))
        parts = {part: [scene_of[p] for p in dict.fromkeys(own)] for part, own in photos.items()}
        if not any(map(kind_of, parts)) and self.splits is None:
            parts = by_folder((scene, str(photo.name)) for photo, scene in scene_of.items())
        found = listed_parts(source, scenes, parts)
        return scene_set(source, classes, scenes, parts=found, splits=self.splits)

    def _records(self, source: Source) -> dict[File, Any]:
        if self.annotations is not None:
            files = chosen_files(source, self.annotations)
        else:
            files = [
                f for f in files_with(source, b'"category_id"') if "keypoints" not in f.name.stem
            ]
        records = {file: file.read_json() for file in files}
        whole = {f: r for f, r in records.items() if isinstance(r, dict) and "images" in r}
        if self.annotations is None:
            # Labels with scores are predictions, and count only where there are no others.
            true = {f: r for f, r in whole.items() if not _has(r, "score")} or whole
            whole = {f: r for f, r in true.items() if _has(r, "segments_info")} or true
        for file in (file for file in files if file not in whole):
            if self.annotations is not None or not whole:
                raise InputError(
                    f'{file.path}: has no list of "images", as in a file of results. A data set '
                    "needs the annotations themselves."
                )
            say_once(f"{file.path}: not read; name it in `annotations` if it holds true labels")
        return whole


def _has(record: Mapping[str, Any], key: str) -> bool:
    annotations = record.get("annotations")
    first = annotations[0] if isinstance(annotations, list) and annotations else None
    return isinstance(first, dict) and key in first


def _outlined(file: File, record: Any, finder: PhotoFinder) -> Iterator[tuple[File, Outlined]]:
    # The PNGs of a panoptic file are in the folder that has its name.
    segments = finder.in_folder(file.name.stem) if _has(record, "segments_info") else {}
    names = {category["id"]: _name(category["name"]) for category in record["categories"]}
    # In COCO's stuff files, this is all that the instance files outline.
    things = {
        c["id"] for c in record["categories"] if c["name"] == c.get("supercategory") == "other"
    }
    annotations = defaultdict(list)
    for annotation in record["annotations"]:
        if annotation.get("category_id") not in things:
            annotations[annotation["image_id"]].append(annotation)
    for image in record["images"]:
        photo, name = finder.find(image["file_name"], file, segments)
        shapes = [s for one in annotations[image["id"]] for s in _shapes(one, names, segments)]
        declared = declared_size(image.get("width"), image.get("height"))
        yield photo, Outlined.of(name, photo, shapes, declared, file.path)


def _name(category: str) -> str:
    return category.removesuffix("-merged").removesuffix("-other").removesuffix("-stuff")


def _shapes(
    annotation: Any, names: Mapping[int, str], segments: Mapping[str, File]
) -> Iterator[Shape]:
    if "segments_info" in annotation:
        ids = defaultdict(list)
        for segment in annotation["segments_info"]:
            ids[names[segment["category_id"]]].append(segment["id"])
        for name, own in ids.items():
            yield Shape(name, [], partial(_segments, segments[annotation["file_name"]], own))
        return
    name, outline = names[annotation["category_id"]], annotation.get("segmentation")
    if isinstance(outline, dict):
        yield Shape(name, [], partial(_run_lengths, outline["counts"], outline["size"]))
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

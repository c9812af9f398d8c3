"""Everyday photos with judged text and layout queries."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from sketchseek import (
    IMAGE_SUFFIXES,
    Dataset,
    File,
    InputError,
    ItemSet,
    Judgement,
    Source,
    component,
    read_photo,
    unknown,
)

from .. import citations
from .locations import local_copy
from .scene_files import file_named, files_under, list_key
from .splits import decide

_CREDIT = "coco-search (COCO val2017; annotations CC BY 4.0, photos under their Flickr licences)"


@component
class CocoSearch(Dataset):
    """Photos of COCO, in "train" and "database", with queries that are judged for each part.

    Each line of ``queries_PART.jsonl`` is an item with a "text" or a "layout" view, and each
    photo's first caption is a query of the type "caption". Those for the training photos are in
    "train", and the others in "queries". Only the training photos come with their boxes, as a
    "layout" view, and with their other captions, as items that are paired with them.
    """

    citation = citations.COCO

    path: str | os.PathLike[str] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return 5 * (file_named(source, "queries_database.jsonl") is not None)

    def sources(self) -> list[Path]:
        return [local_copy(self.path, "coco-search")]

    def load(self) -> ItemSet:
        source = Source(*self.sources())
        photos = files_under(source, "images", IMAGE_SUFFIXES)
        lists = {part: _listed(_needed(source, f"{part}.txt"), photos) for part in _QUERY_SPLITS}
        boxes = _boxes(_needed(source, "instances_train.json"))
        rows: list[dict[str, Any]] = []
        for part, names in decide(source.path, lists).items():
            for name in names:
                layout = boxes.get(name) if part == "train" else None
                image = partial(read_photo, photos[name])
                rows.append({"name": name, "split": part, "image": image, "layout": layout})
        for part, names in lists.items():
            rows += _queries(_needed(source, f"queries_{part}.jsonl"), part, set(names))
            rows += _captions(_needed(source, f"captions_{part}.jsonl"), part, set(names))
        return ItemSet(
            {view: [row.get(view) for row in rows] for view in ("image", "text", "layout")},
            names=[row["name"] for row in rows],
            splits=[row["split"] for row in rows],
            pairs=[row.get("photo", row["name"]) for row in rows],
            judgements=[row.get("judgement") for row in rows],
            description=_CREDIT,
        )


_QUERY_SPLITS = {"train": "train", "database": "queries"}


def _needed(source: Source, name: str) -> File:
    if file := file_named(source, name):
        return file
    raise InputError(f"{source.path}: needs a {name}")


def _known(place: str, names: Any, photos: Collection[str]) -> list[str]:
    if not isinstance(names, list):
        raise InputError(f"{place}: needs a list of photos, not {names!r}")
    keys = [name if name in photos else list_key(name.strip()) for name in map(str, names)]
    for key in (key for key in keys if key not in photos):
        raise InputError(f"{place}: {unknown('photo', key, photos)}")
    return keys


def _listed(file: File, photos: Collection[str]) -> list[str]:
    return _known(file.path, file.read_lines(), photos)


def _queries(file: File, part: str, photos: Collection[str]) -> Iterator[dict[str, Any]]:
    for number, (place, line) in enumerate(file.read_json_lines(), 1):
        if not (isinstance(line.get("text"), str) or isinstance(line.get("regions"), list)):
            raise InputError(f'{place}: needs a "text" or a list of "regions"')
        relevant = _known(place, line.get("relevant"), photos)
        ignored = _known(place, line.get("ignore", []), photos)
        yield {
            "name": f"{part}-query-{number}",
            "split": _QUERY_SPLITS[part],
            "text": line.get("text"),
            "layout": {"regions": line["regions"]} if "regions" in line else None,
            "judgement": Judgement(relevant, ignored, str(line.get("type", ""))),
        }


def _captions(file: File, part: str, photos: Collection[str]) -> Iterator[dict[str, Any]]:
    for place, line in file.read_json_lines():
        [photo], captions = _known(place, [line.get("photo")], photos), line.get("captions")
        if not (isinstance(captions, list) and all(isinstance(one, str) for one in captions)):
            raise InputError(f'{place}: needs a list of "captions"')
        for number, text in enumerate(captions if part == "train" else captions[:1], 1):
            yield {
                "name": f"{photo}-caption-{number}",
                "split": _QUERY_SPLITS[part],
                "photo": photo,
                "text": text.strip(),
                "judgement": Judgement([photo], type="caption") if number == 1 else None,
            }


def _boxes(file: File) -> dict[str, dict[str, Any]]:
    """Each photo's layout, with large boxes first so that they do not hide small ones."""
    record, regions = file.read_json(), defaultdict(list)
    try:
        objects = {category["id"]: category["name"] for category in record["categories"]}
        images = {image["id"]: image for image in record["images"]}
        for one in sorted(record["annotations"], key=lambda one: -one["bbox"][2] * one["bbox"][3]):
            image, (x, y, width, height) = images[one["image_id"]], one["bbox"]
            box = np.divide([x, y, x + width, y + height], [image["width"], image["height"]] * 2)
            x0, y0, x1, y1 = box.clip(0, 1).tolist()
            if x0 < x1 and y0 < y1:
                region = {"object": objects[one["category_id"]], "box": [x0, y0, x1, y1]}
                regions[PurePosixPath(image["file_name"]).stem].append(region)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file.path}: is not valid COCO JSON: {error!r}") from error
    return {name: {"regions": own} for name, own in regions.items()}

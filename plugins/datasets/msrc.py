"""The MSRC v2 segmentation data set."""

import os
from pathlib import Path

import numpy as np

from sketchseek import (
    IMAGE_SUFFIXES,
    VOID,
    Array,
    Dataset,
    File,
    Scene,
    SceneSet,
    Source,
    component,
    read_image,
    read_photo,
)

from .. import citations
from .locations import local_or_downloaded
from .scene_files import (
    files_under,
    has_folders,
    listed,
    paired,
    scene_set,
    sized_like,
    split_lists,
)

# Horse and mountain are too rare to use, and count as void.
_COLOURS = {
    "building": 0x800000, "grass": 0x008000, "tree": 0x808000, "cow": 0x000080,
    "sheep": 0x008080, "sky": 0x808080, "aeroplane": 0xC00000, "water": 0x408000,
    "face": 0xC08000, "car": 0x400080, "bicycle": 0xC00080, "flower": 0x408080,
    "sign": 0xC08080, "bird": 0x004000, "book": 0x804000, "chair": 0x00C000,
    "road": 0x804080, "cat": 0x00C080, "dog": 0x80C080, "body": 0x404000, "boat": 0xC04000,
}  # fmt: skip
_PHOTOS = (
    "http://download.microsoft.com/download/3/3/9/339D8A24-47D7-412F-A1E8-1A415BC48A15/"
    "msrc_objcategimagedatabase_v2.zip",
    "md5:8fcd292c7f1e69f91a2ef513746bd52c",
)
_SPLIT = (
    "http://jamie.shotton.org/work/data/TextonBoostSplits.zip",
    "md5:4d392500f08030b410f6d8c521b9f4c3",
)


@component
class MSRC(Dataset):
    """591 photos of 21 classes (Microsoft Research Cambridge; non-commercial use only).

    The standard training and validation photos train, and the test photos are halved into database
    and queries.
    """

    citation = citations.MSRC

    path: str | os.PathLike[str] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return 3 * has_folders(source, "Images", "GroundTruth")

    def sources(self) -> list[Path]:
        return local_or_downloaded(self.path, "msrc", _PHOTOS, _SPLIT)

    def load(self) -> SceneSet:
        sources = list(map(Source, self.sources()))
        source, lists = sources[0], sources[-1]
        truths = files_under(source, "GroundTruth", IMAGE_SUFFIXES)
        labels = {name.removesuffix("_GT"): file for name, file in truths.items()}
        pairs = paired(files_under(source, "Images", IMAGE_SUFFIXES), labels)
        scenes = [_scene(*pair) for pair in pairs]
        parts = {name.lower(): listed(scenes, file) for name, file in split_lists(lists).items()}
        is_standard = parts.keys() == {"train", "validation", "test"}
        splits = {"train": ["train", "validation"], "test": ["test"]} if is_standard else None
        credit = "MSRC-21 (Microsoft Research Cambridge, non-commercial)"
        return scene_set(source, [VOID, *_COLOURS], scenes, credit, parts=parts, splits=splits)


def _scene(name: str, photo: File, truth: File) -> Scene:
    def labels() -> Array:
        colours = np.asarray(read_image(truth).convert("RGB"), np.int32) @ [2**16, 2**8, 1]
        values = np.zeros(colours.shape, np.uint8)
        for value, colour in enumerate(_COLOURS.values(), 1):
            values[colours == colour] = value
        return sized_like(photo, values, truth)

    return Scene(name, lambda: read_photo(photo), labels)

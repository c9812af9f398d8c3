"""PASCAL VOC segmentation."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

import attrs
import numpy as np

from sketchseek import (
    IMAGE_SUFFIXES,
    VOID,
    Array,
    File,
    InputError,
    SceneSet,
    Source,
    component,
    read_image,
    read_label_map,
    say_once,
)

from .locations import AtPath
from .scene_files import (
    file_named,
    files_under,
    has_folders,
    is_unlabelled,
    list_key,
    listed,
    named_lists,
    paired,
    read_class_list,
    scene_set,
    sized_like,
)
from .scene_folder import labelled_scene
from .splits import kind_of

_BORDER = 0xE0E0C0
_CLASSES = (
    "background", "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair",
    "cow", "dining table", "dog", "horse", "motorbike", "person", "potted plant", "sheep", "sofa",
    "train", "tv monitor",
)  # fmt: skip


@component
class VOC(AtPath):
    """A folder or zip with JPEGImages/ and SegmentationClass/, as in PASCAL VOC.

    The classes are those of ``class_names.txt``, ``classes.txt``, ``labels.txt`` or CVAT's
    ``labelmap.txt``, or else VOC's own. The lists in ``ImageSets/Segmentation/`` are the split.
    """

    @classmethod
    def claim(cls, source: Source) -> int:
        return 4 * has_folders(source, "JPEGImages", "SegmentationClass")

    def load(self) -> SceneSet:
        source = Source(self.path)
        classes, colours = _classes(source)
        labels = files_under(source, "SegmentationClass", [".png"])
        # Most of VOC's photos have only boxes.
        photos = {
            k: f
            for k, f in files_under(source, "JPEGImages", IMAGE_SUFFIXES).items()
            if k in labels
        }
        scenes = []
        for name, photo, truth in paired(photos, labels):
            scene, read = (
                labelled_scene(name, photo, truth, classes, {}),
                partial(_by_colour, photo, truth, classes, colours),
            )
            scenes.append(attrs.evolve(scene, labels=read) if colours else scene)
        lists = named_lists(files_under(source, "Segmentation", [".txt"]).values())
        # VOC 2012 lists test photos whose labels it does not publish.
        parts = {
            name: listed(scenes, file)
            for name, file in lists.items()
            if kind_of(name) != "test" or any(list_key(n) in labels for n in file.read_lines())
        }
        is_split = self.splits is not None or any(map(kind_of, parts))
        return scene_set(
            source, classes, scenes, parts=parts if is_split else None, splits=self.splits
        )


def _classes(source: Source) -> tuple[list[str], dict[int, int]]:
    """The name of each value, and the value of each colour where the set gives colours."""
    if own := file_named(source, "class_names.txt"):
        return [VOID, *read_class_list(own)[1:]], {}
    if own := file_named(source, "labelmap.txt"):
        return _read_colours(own)
    if own := file_named(source, "classes.txt", "labels.txt"):
        first, *others = [name for name in read_class_list(own) if name != "__ignore__"] or [""]
        if not is_unlabelled(first):
            raise InputError(
                f"{own.path}: must begin with `background`, which VOC gives the value 0"
            )
        return [VOID, *others], {}
    say_once(f"{source.path}: has no list of classes, so the 20 of PASCAL VOC are taken")
    return [VOID, *_CLASSES[1:]], {}


def _read_colours(file: File) -> tuple[list[str], dict[int, int]]:
    """Black is the background, and has the value 0 on whichever line it is."""
    classes, values = [VOID], {0: 0}
    for line in (line for line in file.read_lines() if not line.startswith("#")):
        found = re.fullmatch(r"(.+?)\s*:\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*(:.*)?", line)
        if not found:
            raise InputError(f"{file.path}: {line!r} must be like `tree:128,0,0::`")
        name, colour = found[1], int(found[2]) << 16 | int(found[3]) << 8 | int(found[4])
        if name in classes[1:] or (colour in values and (colour or not is_unlabelled(name))):
            raise InputError(f"{file.path}: {name!r} is there twice, or has another class's colour")
        if is_unlabelled(name):
            values[colour] = 0
        else:
            values[colour] = len(classes)
            classes.append(name)
    if len(classes) == 1:
        raise InputError(f"{file.path}: names no class")
    return classes, {_BORDER: 0} | values


def _by_colour(
    photo: File, truth: File, classes: Sequence[str], values: Mapping[int, int]
) -> Array:
    image = read_image(truth)
    if image.mode not in ("P", "RGB", "RGBA"):
        return sized_like(photo, read_label_map(truth, classes), truth)
    pixels = np.asarray(image.convert("RGB"), np.int32) @ [2**16, 2**8, 1]
    colours, positions = np.unique(pixels, return_inverse=True)
    for colour in (colour for colour in colours.tolist() if colour not in values):
        rgb = ",".join(map(str, colour.to_bytes(3)))
        raise InputError(f"{truth.path}: has the colour {rgb}, which is not in labelmap.txt")
    return sized_like(photo, np.array([values[c] for c in colours.tolist()])[positions], truth)

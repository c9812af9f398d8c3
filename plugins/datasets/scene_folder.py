"""Photos and label maps in two folders."""

from collections.abc import Mapping, Sequence

import numpy as np

from sketchseek import (
    IMAGE_SUFFIXES,
    Array,
    File,
    InputError,
    Scene,
    SceneSet,
    Source,
    component,
    read_image,
    read_label_map,
    read_photo,
)

from .locations import AtPath
from .scene_files import (
    file_named,
    files_under,
    has_folders,
    paired,
    read_class_list,
    scene_set,
    sized_like,
)
from .splits import Splits


@component
class SceneFolder(AtPath):
    """A folder or zip with images/, labels/ (PNG, same stem) and classes.txt.

    Line n of ``classes.txt`` names the value n, from 0, and ``void`` is unlabelled. Optional:
    ``train.txt``, ``database.txt``, ``queries.txt``, ``text_queries.jsonl``, and masks in
    ``attributes/NAME/STEM.png`` that are not black where the attribute holds.
    """

    @classmethod
    def claim(cls, source: Source) -> int:
        return 2 * has_folders(source, "images", "labels")

    def load(self) -> SceneSet:
        return read_scene_folder(Source(self.path), splits=self.splits)


def read_scene_folder(
    source: Source, description: str | None = None, splits: Splits = None
) -> SceneSet:
    class_list = file_named(source, "classes.txt")
    if class_list is None:
        raise InputError(f"{source.path}: needs a classes.txt, whose line n names the value n")
    classes = read_class_list(class_list)
    masks: dict[str, dict[str, File]] = {}
    for key, file in files_under(source, "attributes", [".png"]).items():
        attribute, _, name = key.partition("/")
        masks.setdefault(name, {})[attribute] = file
    pairs = paired(
        files_under(source, "images", IMAGE_SUFFIXES), files_under(source, "labels", [".png"])
    )
    scenes = [labelled_scene(*pair, classes, masks.get(pair[0], {})) for pair in pairs]
    for name in masks.keys() - {scene.name for scene in scenes}:
        raise InputError(f"{min(f.path for f in masks[name].values())}: has no photo of its name")
    attributes = sorted({attribute for some in masks.values() for attribute in some})
    return scene_set(source, classes, scenes, description, attributes, splits=splits)


def labelled_scene(
    name: str, photo: File, labels: File, classes: Sequence[str], masks: Mapping[str, File]
) -> Scene:
    def attribute(file: File) -> Array:
        return sized_like(photo, np.asarray(read_image(file).convert("L")) > 0, file)

    return Scene(
        name,
        lambda: read_photo(photo),
        lambda: sized_like(photo, read_label_map(labels, classes), labels),
        lambda: {key: attribute(file) for key, file in masks.items()},
    )

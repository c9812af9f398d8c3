"""PASCAL VOC segmentation."""

from sketchseek import IMAGE_SUFFIXES, VOID, SceneSet, Source, component

from .locations import AtPath
from .scene_files import (
    file_named,
    files_under,
    has_folders,
    listed,
    paired,
    read_class_list,
    scene_set,
)
from .scene_folder import labelled_scene

_CLASSES = (
    "background", "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair",
    "cow", "dining table", "dog", "horse", "motorbike", "person", "potted plant", "sheep", "sofa",
    "train", "tv monitor",
)  # fmt: skip


@component
class VOC(AtPath):
    """A folder or zip with JPEGImages/ and SegmentationClass/, as in PASCAL VOC.

    The classes are those of ``class_names.txt``, or else VOC's own, and the first is unlabelled.
    ``ImageSets/Segmentation/val.txt`` is the test split.
    """

    @classmethod
    def claim(cls, source: Source) -> int:
        return 4 * has_folders(source, "JPEGImages", "SegmentationClass")

    def load(self) -> SceneSet:
        source = Source(self.path)
        class_list = file_named(source, "class_names.txt")
        classes = [VOID, *(read_class_list(class_list) if class_list else _CLASSES)[1:]]
        labels = files_under(source, "SegmentationClass", [".png"])
        # Most of VOC's photos have only boxes.
        photos = {
            k: f
            for k, f in files_under(source, "JPEGImages", IMAGE_SUFFIXES).items()
            if k in labels
        }
        scenes = [labelled_scene(*pair, classes, {}) for pair in paired(photos, labels)]
        lists = files_under(source, "Segmentation", [".txt"])
        train, test = (listed(scenes, lists.get(name)) for name in ("train", "val"))
        return scene_set(source, classes, scenes, train=train or None, test=test)

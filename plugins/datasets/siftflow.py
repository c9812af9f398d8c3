"""The SIFT Flow scene data set."""

import io
import os
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from sketchseek import (
    IMAGE_SUFFIXES,
    VOID,
    Array,
    Dataset,
    File,
    InputError,
    Scene,
    SceneSet,
    Source,
    component,
    read_photo,
)

from .. import citations
from .locations import local_or_downloaded
from .scene_files import file_named, files_under, has_folders, listed, paired, scene_set, sized_like
from .scene_folder import read_scene_folder

_CLASSES = (
    VOID, "awning", "balcony", "bird", "boat", "bridge", "building", "bus", "car", "cow",
    "crosswalk", "desert", "door", "fence", "field", "grass", "moon", "mountain", "person", "plant",
    "pole", "river", "road", "rock", "sand", "sea", "sidewalk", "sign", "sky", "staircase",
    "streetlight", "sun", "tree", "window",
)  # fmt: skip
_URL = "http://www.cs.unc.edu/~jtighe/Papers/ECCV10/siftflow/SiftFlowDataset.zip"
_CREDIT = "SIFT Flow (Liu, Yuen and Torralba 2009; labelled by LabelMe contributors)"


@component
class SiftFlow(Dataset):
    """Outdoor photos of 33 classes (Liu, Yuen and Torralba 2009), official or as a scene folder.

    The official layout is ``Images/`` and ``SemanticLabels/``, with ``TestSet1.txt`` as its split.
    No checksum is published for its download.
    """

    citation = citations.SIFT_FLOW

    path: str | os.PathLike[str] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return 3 * has_folders(source, "Images", "SemanticLabels")

    def sources(self) -> list[Path]:
        return local_or_downloaded(self.path, "siftflow", (_URL, None))

    def load(self) -> SceneSet:
        source = Source(*self.sources())
        if not self.claim(source):
            return read_scene_folder(source, _CREDIT)
        photos = files_under(source, "Images", IMAGE_SUFFIXES)
        labels = files_under(source, "SemanticLabels", [".mat"])
        scenes = [_scene(*pair) for pair in paired(photos, labels)]
        test = file_named(source, "TestSet1.txt")
        parts = {test.name.stem: listed(scenes, test)} if test else None
        return scene_set(source, _CLASSES, scenes, _CREDIT, parts=parts)


def _scene(name: str, photo: File, truth: File) -> Scene:
    def labels() -> Array:
        content = io.BytesIO(truth.read_bytes())
        try:
            values = np.asarray(loadmat(content, variable_names=["S"])["S"], np.uint8)
        except Exception as error:  # scipy has no one error for a damaged file
            raise InputError(f"{truth.path}: is not a MATLAB file with a label map S") from error
        return sized_like(photo, values, truth)

    return Scene(name, lambda: read_photo(photo), labels)

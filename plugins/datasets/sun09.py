"""The SUN09 scene data set."""

import io
import os
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from sketchseek import (
    IMAGE_SUFFIXES,
    Dataset,
    File,
    InputError,
    SceneSet,
    Source,
    component,
)

from .. import citations
from .labelme_xml import read_annotations, tidy_name
from .locations import local_or_downloaded
from .outlines import Outlined, Shape, outlined_scenes
from .scene_files import file_named, files_under, scene_set

_ADDRESS = "http://groups.csail.mit.edu/vision/SUN/Hcontext/data"
_PHOTOS = f"{_ADDRESS}/sun09.tar", "md5:fd2679cddee3198976086f01eb112f1a"
_SPLIT = f"{_ADDRESS}/datasetMat.tar", "md5:d8f02fef3872cfad10e76c10927f47ef"
_TRUTH = "sun09_groundTruth.mat"
_CREDIT = "SUN09 (Choi, Lim, Torralba and Willsky 2010)"


@component
class Sun09(Dataset):
    """The photos of Siddiquie 2014 (Choi et al. 2010). The download is 5.2 GB.

    With ``sun09_groundTruth.mat``, its outlines and its split are used, and the test photos are
    halved into database and queries. Without it, the XML annotations are.
    """

    citation = citations.SUN09

    path: str | os.PathLike[str] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return 4 * (file_named(source, _TRUTH) is not None)

    def sources(self) -> list[Path]:
        return local_or_downloaded(self.path, "sun09", _PHOTOS, _SPLIT)

    def load(self) -> SceneSet:
        parts = list(map(Source, self.sources()))
        source, truth = parts[0], file_named(parts[-1], _TRUTH)
        if truth is None:
            return scene_set(source, *read_annotations(source, "photo"), _CREDIT)
        photos = {f.name.name: f for f in files_under(source, "Images", IMAGE_SUFFIXES).values()}
        train, test = _read_truth(truth)
        rows = []
        for filename, shapes in train + test:
            if filename not in photos:
                raise InputError(f"{truth.path}: names {filename}, which is not in Images/")
            rows.append(Outlined.of(photos[filename].name.stem, photos[filename], shapes))
        classes, scenes = outlined_scenes(rows)
        split = {"train": scenes[: len(train)], "test": scenes[len(train) :]}
        return scene_set(source, classes, scenes, _CREDIT, parts=split)


def _read_truth(file: File) -> list[list[tuple[str, list[Shape]]]]:
    content, splits = io.BytesIO(file.read_bytes()), ("Dtraining", "Dtest")
    try:
        found = loadmat(content, variable_names=splits, squeeze_me=True, struct_as_record=False)
        return [[_photo(entry.annotation) for entry in np.atleast_1d(found[s])] for s in splits]
    except Exception as error:  # scipy has no one error for a damaged file
        raise InputError(
            f"{file.path}: does not hold SUN09's Dtraining and Dtest: {error!r}"
        ) from error


def _photo(annotation: Any) -> tuple[str, list[Shape]]:
    shapes = [
        Shape(
            tidy_name(str(item.name)),
            [np.column_stack([item.polygon.x, item.polygon.y]).astype(float)],
        )
        for item in np.atleast_1d(getattr(annotation, "object", []))
    ]
    return str(annotation.filename).strip(), shapes

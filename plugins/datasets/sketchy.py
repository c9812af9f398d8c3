"""The Sketchy data set."""

import os
from pathlib import Path

from sketchseek import Dataset, ItemSet, Source, component

from .locations import local_copy
from .photo_folder import read_pictures

_CREDIT = "Sketchy (Sangkloy, Burnell, Ham and Hays 2016; photos from ImageNet; for research only)"


@component
class Sketchy(Dataset):
    """Photos and the sketches drawn from them (Sangkloy et al. 2016; for research only).

    ``sketch/CLASS/STEM-N.png`` was drawn from ``photo/CLASS/STEM.jpg``. It is not downloaded.
    """

    path: str | os.PathLike[str] | None = None

    def sources(self) -> list[Path]:
        return [local_copy(self.path, "sketchy")]

    def load(self) -> ItemSet:
        source = Source(*self.sources())
        return read_pictures(source, source.files, _CREDIT, None)

"""The Sketchy data set."""

import os
from pathlib import Path

from sketchseek import Dataset, ItemSet, Source, component

from .. import citations
from .locations import local_copy
from .photo_folder import View, read_pictures

_CREDIT = "Sketchy (Sangkloy, Burnell, Ham and Hays 2016; photos from ImageNet; for research only)"


@component
class Sketchy(Dataset):
    """Photos and the sketches drawn from them (Sangkloy et al. 2016; for research only).

    ``sketch/CLASS/STEM-N.png`` was drawn from ``photo/CLASS/STEM.jpg``. It is not downloaded.

    Parameters
    ----------
    view : "image", "sketch" or None
        Read only the photos, or only the sketches.
    """

    citation = citations.SKETCHY

    path: str | os.PathLike[str] | None = None
    view: View = None

    def sources(self) -> list[Path]:
        return [local_copy(self.path, "sketchy")]

    def load(self) -> ItemSet:
        return read_pictures(Source(*self.sources()), _CREDIT, self.view)

"""Features of Wikipedia's images and texts."""

import os
from pathlib import Path
from typing import Literal

from sketchseek import Dataset, ItemSet, Source, component

from .. import citations
from .feature_file import FeatureFile
from .locations import local_copy

_NAME = "wiki-features"
_VIEWS = {"image": "data.X1", "text": "data.X2"}
_CREDIT = "Wikipedia features (Rasiwasia et al. 2010, as prepared in kding1225/RoPH)"


@component
class WikiFeatures(Dataset):
    """2,866 pairs of "image" and "text" features in 10 classes (Rasiwasia et al. 2010).

    It is ``wiki-features.mat``, and is not downloaded.

    Parameters
    ----------
    view : "image", "text" or None
        Read only this one.
    """

    citation = citations.WIKIPEDIA

    path: str | os.PathLike[str] | None = None
    view: Literal["image", "text"] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return 3 * (source.path.name == f"{_NAME}.mat")

    def sources(self) -> list[Path]:
        return [local_copy(self.path, _NAME, ".mat")]

    def load(self) -> ItemSet:
        [path] = self.sources()
        return FeatureFile(
            path=path,
            views={view: key for view, key in _VIEWS.items() if self.view in (None, view)},
            labels="data.Y",
            splits={"train": "data.split.ind_train", "test": "data.split.ind_test"},
            items="columns",
            first_index=1,
        ).read(Source(path), _CREDIT)

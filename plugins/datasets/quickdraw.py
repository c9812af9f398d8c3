"""Google's Quick, Draw! data set."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from sketchseek import (
    Count,
    Dataset,
    InputError,
    SketchSet,
    Source,
    component,
    download,
    find_data,
    sketch_files,
    unknown,
)

from .sketch_folder import read_labelled


@component
class QuickDraw(Dataset):
    """Drawings with stroke order from the game Quick, Draw! (Google; CC BY 4.0).

    Parameters
    ----------
    categories : list of str or None
        By default, all that the local copy has. A download needs them named, as each is large.
    limit : int or None
        How many drawings to read of each category.
    url : str
        The folder to download from. Google publishes no list of checksums for it.
    """

    categories: Sequence[str] | None = None
    limit: Count | None = 1000
    url: str = "https://storage.googleapis.com/quickdraw_dataset/full/simplified"

    def sources(self) -> list[Path]:
        if local := find_data("quickdraw"):
            return [local]
        if not self.categories:
            raise InputError(
                "name the Quick Draw categories to download, as in "
                "`dataset: {name: quickdraw, categories: [cat, eye]}`"
            )
        urls = [f"{self.url}/{quote(category, safe='')}.ndjson" for category in self.categories]
        return [download("quickdraw", url, None) for url in urls]

    def load(self) -> SketchSet:
        sources, files = list(map(Source, self.sources())), defaultdict(list)
        for file in (file for source in sources for file in sketch_files(source)):
            # A download keeps the name that it has in its address.
            files[unquote(file.name.stem)].append(file)
        for category in self.categories or ():
            if category not in files:
                raise InputError(f"{sources[0].path}: {unknown('category', category, files)}")
        chosen = [file for category in self.categories or files for file in files[category]]
        credit = "Quick, Draw! (Google, CC BY 4.0)"
        return read_labelled(sources[0], chosen, credit, limit=self.limit)

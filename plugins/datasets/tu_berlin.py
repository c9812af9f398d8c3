"""The TU-Berlin sketch data set."""

from pathlib import Path

from sketchseek import Dataset, SketchSet, Source, component, download, find_data, sketch_files

from .. import citations
from .sketch_folder import read_labelled


@component
class TUBerlin(Dataset):
    """20,000 sketches of 250 categories (Eitz, Hays and Alexa 2012; CC BY 4.0).

    The published folds are used where ``$SKETCHSEEK_DATA`` holds ``tu-berlin-folds``.

    Parameters
    ----------
    url, checksum : str
        Where to download it from if ``$SKETCHSEEK_DATA`` does not hold it.
    """

    citation = citations.EITZ

    url: str = "https://cybertron.cg.tu-berlin.de/eitz/projects/classifysketch/sketches_png.zip"
    checksum: str = "md5:023123df86a928a5273e3ba11990d8fd"

    def sources(self) -> list[Path]:
        path = find_data("tu-berlin") or download("tu-berlin", self.url, self.checksum)
        folds = find_data("tu-berlin-folds")
        return [path, folds] if folds else [path]

    def load(self) -> SketchSet:
        path, *folds = self.sources()
        credit = "TU-Berlin (Eitz, Hays and Alexa 2012, CC BY 4.0)"
        source = Source(path)
        return read_labelled(source, sketch_files(source), credit, folds)

"""Where a data set's files are: at a path, in the data folder, or downloaded."""

import os
from abc import ABC
from pathlib import Path

from sketchseek import Dataset, component, download, find_data


@component
class AtPath(Dataset, ABC):
    """A data set that reads one folder or zip."""

    path: str | os.PathLike[str]

    def sources(self) -> list[Path]:
        return [Path(self.path).expanduser()]


def local_or_downloaded(
    path: str | os.PathLike[str] | None, name: str, *parts: tuple[str, str | None]
) -> list[Path]:
    """The one local copy of a named set, or else each part, given as address and checksum."""
    local = Path(path).expanduser() if path else find_data(name)
    return [local] if local else [download(name, url, checksum) for url, checksum in parts]

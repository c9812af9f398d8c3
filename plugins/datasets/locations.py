"""Where a data set's files are: at a path, in the data folder, or downloaded."""

import os
from abc import ABC
from pathlib import Path

from sketchseek import Dataset, InputError, component, download, find_data

from .splits import Splits


@component
class AtPath(Dataset, ABC):
    """A data set that reads one folder, zip or file.

    Parameters
    ----------
    splits : mapping or None
        The parts that fill each role, as in ``{train: [train, val], test: test}``. Others are left
        out, and ``{}`` takes them all as one set. By default the parts' names decide.
    """

    path: str | os.PathLike[str]
    splits: Splits = None

    def sources(self) -> list[Path]:
        return [Path(self.path).expanduser()]


def local_or_downloaded(
    path: str | os.PathLike[str] | None, name: str, *parts: tuple[str, str | None]
) -> list[Path]:
    """The one local copy of a named set, or else each part, given as address and checksum."""
    local = Path(path).expanduser() if path else find_data(name)
    return [local] if local else [download(name, url, checksum) for url, checksum in parts]


def local_copy(path: str | os.PathLike[str] | None, name: str, suffix: str = ".zip") -> Path:
    """The copy of a named set that has no download."""
    if local := Path(path).expanduser() if path else find_data(name, suffix):
        return local
    raise InputError(
        f"the data set {name!r} is not downloaded. Set SKETCHSEEK_DATA to a folder that holds "
        f"{name}{suffix} or {name}/, or give its `path`."
    )

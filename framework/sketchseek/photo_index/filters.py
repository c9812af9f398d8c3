"""Which photos a search may return."""

import os
import re
from collections.abc import Iterable
from datetime import date, datetime, time
from pathlib import Path

import attrs

from sketchseek.errors import ConfigError
from sketchseek.photo_index.database import as_folder

type DateLike = str | date
type Folders = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def _moment(value: DateLike | None) -> datetime | None:
    """The start of a year, month or day, or a time. Photos have the camera's time, with no zone."""
    if value is None or isinstance(value, datetime):
        return value and value.replace(tzinfo=None)
    if isinstance(value, date):
        return datetime.combine(value, time())
    text = str(value).strip()
    if parts := re.fullmatch(r"(\d{4})(?:[-/.:](\d\d?)(?:[-/.:](\d\d?))?)?", text):
        text = "{}-{:0>2}-{:0>2}".format(*parts.groups("1"))
    try:
        return datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError as error:
        raise ConfigError(
            f"{value!r} is no date; write the year first, as in 2019, 2019-06 or 2019-06-30"
        ) from error


def _folders(value: Folders | None) -> tuple[Path, ...]:
    folders = [value] if isinstance(value, str | os.PathLike) else value or ()
    return tuple(Path(os.path.expanduser(folder)) for folder in folders)  # noqa: PTH111


@attrs.frozen
class Filter:
    """Photos with a file in any of the folders, dated from ``after`` up to ``before``."""

    within: tuple[Path, ...] = attrs.field(default=None, converter=_folders)
    after: datetime | None = attrs.field(default=None, converter=_moment)
    before: datetime | None = attrs.field(default=None, converter=_moment)

    def __attrs_post_init__(self) -> None:
        if self.after and self.before and self.after >= self.before:
            raise ConfigError(
                f"no date is from {self.after} on and also before {self.before}. A year, month or "
                "day stands for its start, so the year 2019 is after 2019 and before 2020."
            )


def spellings(folder: Path) -> list[bytes]:
    """How an index may have recorded a folder: it resolves the links above a library, not in it."""
    path = Path(os.path.abspath(folder))  # noqa: PTH100
    resolved = (Path(os.path.realpath(top), path.relative_to(top)) for top in (path, *path.parents))
    return list(dict.fromkeys(map(as_folder, resolved)))

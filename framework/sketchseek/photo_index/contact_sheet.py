"""Search results as one HTML page, with the matches outlined."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path

from sketchseek.errors import InputError
from sketchseek.photo_index.searching import Answer
from sketchseek.readers.photos import read_thumbnail
from sketchseek.readers.source import File
from sketchseek.runtime.pages import render_page
from sketchseek.runtime.sealed import check_page, write_page
from sketchseek.runtime.threads import parallel_map

THUMBNAIL_SIDE = 360


def write_contact_sheet(answers: Sequence[Answer], path: str | os.PathLike[str]) -> None:
    """Write a self-contained page. Only an unchanged earlier contact sheet is ever replaced."""
    target = Path(path).expanduser()
    check_page(target)
    paths = list({hit.path for answer in answers for hit in answer.results})
    photos = dict(
        zip(paths, parallel_map(_describe, paths, label="Making thumbnails"), strict=True)
    )
    page = render_page(Path(__file__).with_suffix(".html"), answers=answers, photos=photos)
    write_page(target, page)


def preview(file: File, side: int = THUMBNAIL_SIDE) -> bytes:
    """A photo as an upright JPEG that fits a square, whatever its own format."""
    read_thumbnail(file, side).save(buffer := io.BytesIO(), "jpeg", quality=85)
    return buffer.getvalue()


def _describe(path: str) -> tuple[str, str, str | None]:
    try:
        thumbnail = base64.b64encode(preview(File.at(path))).decode()
    except InputError:
        thumbnail = None
    return Path(path).as_uri(), Path(path).name, thumbnail

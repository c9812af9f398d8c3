"""Search results as one HTML page, with the matches outlined."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from sketchseek.errors import InputError, naming
from sketchseek.photo_index.searching import Answer
from sketchseek.readers.images import decode_image
from sketchseek.readers.photos import photo_pixels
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
    content, buffer = file.read_bytes(), io.BytesIO()
    with naming(file.path):
        image = decode_image(content, side)
    if image.mode != "RGB":
        image = Image.fromarray(photo_pixels(image))
    image.thumbnail((side, side))
    image.save(buffer, "jpeg", quality=85, icc_profile=image.info.get("icc_profile"))
    return buffer.getvalue()


def _describe(path: str) -> tuple[str, str, str | None]:
    try:
        thumbnail = base64.b64encode(preview(File.at(path))).decode()
    except InputError:
        thumbnail = None
    return Path(path).as_uri(), Path(path).name, thumbnail

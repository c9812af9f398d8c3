"""Decode bitmaps."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO

from PIL import Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from sketchseek.data.bitmaps import upright
from sketchseek.errors import InputError
from sketchseek.readers.profiles import code_points

# The largest phone cameras take 200 megapixels.
MAX_PIXELS = 250_000_000
IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif",
     ".heic", ".heif", ".hif", ".pbm", ".pgm", ".ppm"}
)  # fmt: skip
# Pillow hands some other formats, such as EPS, to outside programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "PPM")
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"hevx")
_JPEG_START, _JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"

# Pillow warns from 89 megapixels and refuses twice that, and has only this global to say otherwise.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
# An editor's history can pass Pillow's megabyte for one text. Its limit on all texts stays.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY)


class MissingDecoderError(InputError):
    """The picture may be sound, and can be read once an extra is installed."""

    @classmethod
    def of(cls, kind: str, extra: str) -> MissingDecoderError:
        return cls(f"is a {kind} photo, which needs an extra: pip install 'sketchseek[{extra}]'")


def decode_image(content: bytes, at_least: int | None = None) -> Image.Image:
    """Decode a bitmap and turn it upright. A JPEG may be reduced to sides of ``at_least``."""
    try:
        return _decode(content, at_least)
    except InputError:
        if not content.startswith(_JPEG_START):
            raise
        # Only the end marker is missing if no pixel depends on what comes before the one we add.
        ended, padded = (_decode(content + pad + _JPEG_END, at_least) for pad in (b"", b"Z" * 999))
        if ended.tobytes() != padded.tobytes():
            raise
        return ended


def _decode(content: bytes, at_least: int | None) -> Image.Image:
    with opened_image(io.BytesIO(content)) as image:
        if at_least:
            image.draft(None, (at_least, at_least))
        if image.format in ("AVIF", "HEIF"):
            image.info["code_points"] = code_points(content[: 2**16])
        return upright(image)


@contextmanager
def opened_image(stream: IO[bytes]) -> Iterator[ImageFile.ImageFile]:
    """A bitmap within the limit, of which only the header is read. Its faults become our errors."""
    head = stream.read(32)
    if not head:
        raise InputError("is empty")
    is_heic = head[4:8] == b"ftyp" and any(brand in head for brand in _HEIC_BRANDS)
    formats = [_heic_format()] if is_heic else list(_FORMATS)
    try:
        image = Image.open(stream, formats=formats)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        yield image
    except UnidentifiedImageError as error:
        known = ", ".join((*_FORMATS, "HEIC"))
        raise InputError(f"is damaged, or is not a picture in any of {known}") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"has more than the limit of {MAX_PIXELS:,} pixels") from error
    except MemoryError, InputError:
        raise
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise InputError(f"is a damaged picture: {error}") from error


@cache
def _heic_format() -> str:
    try:
        import pillow_heif
    except ImportError as error:
        raise MissingDecoderError.of("HEIC", "heic") from error
    pillow_heif.register_heif_opener()
    return "HEIF"

"""Decode bitmaps."""

import io

from PIL import Image, ImageOps, UnidentifiedImageError

from sketchseek.errors import InputError

MAX_PIXELS = 170_000_000
IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif", ".pgm", ".ppm"}
)
# Pillow hands some other formats, such as EPS, to outside programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "PPM")


def decode_image(content: bytes, at_least: int | None = None) -> Image.Image:
    """Decode a bitmap and turn it upright. A JPEG may be reduced to sides of ``at_least``."""
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if at_least:
            image.draft(None, (at_least, at_least))
        ImageOps.exif_transpose(image, in_place=True)
    except UnidentifiedImageError as error:
        problem = f"is not a picture in any of {', '.join(_FORMATS)}" if content else "is empty"
        raise InputError(problem) from error
    except Image.DecompressionBombError as error:
        raise InputError(f"has more than the limit of {MAX_PIXELS:,} pixels") from error
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise InputError(f"is a damaged picture: {error}") from error
    return image

"""Read photos and label maps."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from PIL import Image

from sketchseek.data.arrays import Array
from sketchseek.data.bitmaps import is_deep, on_white, orientation, reduced, upright
from sketchseek.errors import InputError, naming
from sketchseek.readers.images import decode_image, opened_image
from sketchseek.readers.profiles import in_srgb
from sketchseek.readers.raw import RAW_SUFFIXES, decode_raw
from sketchseek.readers.source import File, FileLike

# No component looks closer than this, so larger photos are reduced while they are decoded.
PHOTO_SIDE = 400
_VOID_VALUES = (255, 65535)


def read_photo(file: FileLike) -> Array:
    """Upright uint8 sRGB, reduced by a whole factor that keeps its shorter side at 400 or more."""
    file = File.at(file)
    content = file.read_bytes()
    with naming(file.path):
        return decode_photo(content, file.suffix)


def decode_photo(content: bytes, suffix: str = "") -> Array:
    """The suffix tells a RAW file from a TIFF. Otherwise the content decides."""
    return photo_pixels(_decode(content, suffix, PHOTO_SIDE))


def read_thumbnail(file: FileLike, side: int) -> Image.Image:
    """A photo in the colours that a model is given, reduced to fit a square."""
    file = File.at(file)
    content = file.read_bytes()
    with naming(file.path):
        image = _decode(content, file.suffix, side)
    image = _plain(image, max(max(image.size) // (2 * side), 1))
    scale = min(side / max(image.size), 1)
    return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))


def photo_pixels(image: Image.Image) -> Array:
    image = upright(image)
    return np.asarray(_plain(image, max(min(image.size) // PHOTO_SIDE, 1)))


def _decode(content: bytes, suffix: str, at_least: int) -> Image.Image:
    return (decode_raw if suffix in RAW_SUFFIXES else decode_image)(content, at_least)


def _plain(image: Image.Image, factor: int) -> Image.Image:
    """Opaque sRGB, a whole factor smaller. Colours are converted last, on the fewest pixels."""
    profile = image.info.get("icc_profile")
    if profile and image.mode == "CMYK":
        small = image.reduce(factor)
    else:
        small = reduced(image, factor, (0, _white_level(image)))
    opaque = on_white(small) if small.mode == "RGBA" else small
    return in_srgb(opaque, profile, image.info.get("code_points"))


def _white_level(image: Image.Image) -> int:
    """Modes I and F do not say what white is."""
    if image.mode == "F":
        # Highlights, sharpening and hot pixels all overshoot white.
        values = np.asarray(image).ravel()[:: max(image.width * image.height // 2**20, 1)]
        lit = values[np.isfinite(values) & (values > 0)]
        bright = np.quantile(lit, 0.99) if lit.size else 0
        return 65535 if bright > 512 else 255 if bright > 16 else 1
    if image.mode == "I":
        brightest = cast(float, image.getextrema()[1])
        return 65535 if brightest > 255 else 255 if brightest > 1 else 1
    return 65535 if is_deep(image) else 255


def photo_size(file: FileLike) -> tuple[int, int]:
    """The upright ``(width, height)`` at full size, from the header alone."""
    file = File.at(file)
    with file.open() as stream, naming(file.path), opened_image(stream) as image:
        width, height = image.size
        # Pillow gives a TIFF's size upright already.
        is_sideways = image.format != "TIFF" and orientation(image) > 4
        return (height, width) if is_sideways else (width, height)


def read_image(file: FileLike) -> Image.Image:
    """A bitmap at full size, in its own mode and colours."""
    file = File.at(file)
    content = file.read_bytes()
    with naming(file.path):
        return decode_image(content)


def read_label_map(file: FileLike, classes: Sequence[str]) -> Array:
    """Label values, by index if there is a palette. 255 is void unless it names a class."""
    file = File.at(file)
    image = read_image(file)
    if image.format in ("JPEG", "MPO"):
        raise InputError(f"{file.path}: is a JPEG, which blurs values; a label map must be a PNG")
    labels = np.asarray(image)
    if labels.ndim == 3:
        channels = labels[..., : 3 if labels.shape[2] > 2 else 1]
        if np.ptp(channels, axis=2).any():
            raise InputError(f"{file.path}: is in colour; a label map must be grey or a palette")
        labels = labels[..., 0]
    if labels.dtype.kind == "f" or labels.min() < 0:
        raise InputError(f"{file.path}: a label map must hold whole numbers from 0")
    labels = labels.astype(np.int32)
    for value in np.unique(labels[labels >= len(classes)]):
        if value not in _VOID_VALUES:
            raise InputError(
                f"{file.path}: has the value {value}, and the classes end at {len(classes) - 1}"
            )
    return labels


def photo_in_memory(value: object, refusal: str) -> Array:
    """The pixels of a Pillow image or a uint8 array. Anything else is refused in those words."""
    if isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim in (2, 3):
        value = Image.fromarray(value)
    if not isinstance(value, Image.Image):
        raise InputError(refusal)
    return photo_pixels(value)

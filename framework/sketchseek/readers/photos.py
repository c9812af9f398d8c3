"""Read photos and label maps."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from PIL import Image

from sketchseek.data.arrays import Array
from sketchseek.data.bitmaps import is_deep, on_white, orientation, reduced, upright
from sketchseek.errors import InputError, naming
from sketchseek.readers.images import decode_image, opened_image
from sketchseek.readers.source import File

# No component looks closer than this, so larger photos are reduced while they are decoded.
PHOTO_SIDE = 400
_VOID_VALUES = (255, 65535)


def read_photo(file: File) -> Array:
    """Upright uint8 RGB, reduced by a whole factor that keeps its shorter side at 400 or more."""
    content = file.read_bytes()
    with naming(file.path):
        return decode_photo(content)


def decode_photo(content: bytes) -> Array:
    return photo_pixels(decode_image(content, PHOTO_SIDE))


def photo_pixels(image: Image.Image) -> Array:
    image = upright(image)
    factor = max(min(image.size) // PHOTO_SIDE, 1)
    small = reduced(image, factor, (0, _white_level(image)))
    return np.asarray(on_white(small) if small.mode == "RGBA" else small.convert("RGB"))


def _white_level(image: Image.Image) -> int:
    if image.mode not in ("I", "F"):
        return 65535 if is_deep(image) else 255
    # These modes do not say what white is.
    brightest = cast(float, image.getextrema()[1])
    return 65535 if brightest > 255 else 255 if brightest > 1 else 1


def photo_size(file: File) -> tuple[int, int]:
    """The upright ``(width, height)`` at full size, from the header alone."""
    with file.open() as stream, naming(file.path), opened_image(stream) as image:
        width, height = image.size
        # Pillow gives a TIFF's size upright already.
        is_sideways = image.format != "TIFF" and orientation(image) > 4
        return (height, width) if is_sideways else (width, height)


def read_image(file: File) -> Image.Image:
    """A bitmap at full size, in its own mode."""
    content = file.read_bytes()
    with naming(file.path):
        return decode_image(content)


def read_label_map(file: File, classes: Sequence[str]) -> Array:
    """Label values, by index if there is a palette. 255 is void unless it names a class."""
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

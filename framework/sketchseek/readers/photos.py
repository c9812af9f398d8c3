"""Read photos and label maps."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import ExifTags, Image

from sketchseek.data.arrays import Array
from sketchseek.errors import InputError, naming
from sketchseek.readers.images import decode_image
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
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        values = np.nan_to_num(np.asarray(image, np.float32))
        top = 65535 if values.max() > 255 else 255 if values.max() > 1 else 1
        image = Image.fromarray(np.rint(np.clip(values / top, 0, 1) * 255).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB").reduce(max(min(image.size) // PHOTO_SIDE, 1)))


def photo_size(file: File) -> tuple[int, int]:
    """The upright ``(width, height)`` at full size, from the header alone."""
    try:
        with Image.open(io.BytesIO(file.read_bytes())) as image:
            turned = image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            return (image.height, image.width) if turned else image.size
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{file.path}: is not a readable picture") from error


def read_image(file: File) -> Image.Image:
    """A bitmap at full size, in its own mode."""
    content = file.read_bytes()
    with naming(file.path):
        return decode_image(content)


def read_label_map(file: File, classes: Sequence[str]) -> Array:
    """Label values, by index if there is a palette. 255 is void unless it names a class."""
    labels = np.asarray(read_image(file))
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

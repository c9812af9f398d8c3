"""Bring sketches and photos to one size."""

import numpy as np
from PIL import Image

from sketchseek import Array


def square_channels(picture: Array, size: int) -> Array:
    """Float32 ``(channels, size, size)`` from 0 to 1: one channel of ink, or three of a photo."""
    is_photo = picture.dtype == np.uint8
    image = Image.fromarray(picture if is_photo else picture.astype(np.float32))
    resized = np.asarray(image.resize((size, size), Image.Resampling.BILINEAR), np.float32)
    return np.moveaxis(np.atleast_3d(resized), 2, 0) / np.float32(255 if is_photo else 1)


def as_photo(picture: Array) -> Array:
    """uint8 RGB, with a sketch's ink black on white."""
    if picture.dtype == np.uint8:
        return picture
    return np.repeat(np.rint(255 * (1 - picture)).astype(np.uint8)[..., None], 3, axis=2)

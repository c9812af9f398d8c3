"""How much part of a photo looks like a sketch (Eitz 2012, 8.2, step b)."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
lazy from scipy.ndimage import gaussian_gradient_magnitude

from sketchseek import File, InputError, Recognizer, Sketch, read_photo

_SIDE = 160
# Around the region's box, as a share of it, so that its outline is inside.
_MARGIN = 0.12


def shape_similarity(
    recognizer: Recognizer, sketch: Sketch, path: str, box: Sequence[float]
) -> float:
    """The cosine between the sketch and the edges in the box, as the recogniser describes both.

    A photo that can no longer be read, or has no edges there, gets 0.
    """
    try:
        outline = _edges(Image.fromarray(read_photo(File.at(path))), box)
    except InputError:
        return 0.0
    first, second = recognizer.transformed(recognizer.encode([sketch, outline]))
    return float(
        np.clip(first @ second / np.sqrt((first @ first) * (second @ second) + 1e-30), 0, 1)
    )


def _edges(photo: Image.Image, box: Sequence[float]) -> Sketch:
    low, high = np.reshape(box, (2, 2))
    margin = _MARGIN * (high - low) + 0.01
    corners = np.clip([low - margin, high + margin], 0, 1) * photo.size
    extent = corners[1] - corners[0]
    width, height = np.maximum(_SIDE * extent / extent.max(), 8).astype(int)
    crop = np.asarray(photo.resize((width, height), box=tuple(corners.ravel())), np.float32)
    strength = gaussian_gradient_magnitude(crop, 1.5, axes=(0, 1)).max(axis=2)
    return Sketch.from_image(strength > max(np.quantile(strength, 0.8), strength.max() / 4, 0.5))

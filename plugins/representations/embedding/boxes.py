"""Choose the boxes of a photo that are worth keeping, and describe their colours."""

import numpy as np
from PIL import Image

from sketchseek import Array, box_coverage

from ...networks.base import Detections
from .nouns import Nouns
lazy from ...parsers.colours import colour_masks

WHOLE_PHOTO = np.array([0, 0, 1, 1], np.float32)
#: A colour's share of a box is kept as how many of these it passes.
COLOUR_LEVELS = (0.03, 0.12, 0.3)

_SAME_BOX, _SAME_THING = 0.7, 0.4
# Boxes under this share of the photo give way to larger ones.
_SMALL = 0.012
_SCENERY_SHARE, _SCENERY_AREA = 1 / 8, 0.15
_GRID = 48


def areas(boxes: Array) -> Array:
    return np.asarray((boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1]))


def overlaps(first: Array, second: Array) -> Array:
    """The intersection over union of boxes, which broadcast."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(
        first[..., :2], second[..., :2]
    )
    shared = np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0)
    return np.asarray(shared / (areas(first) + areas(second) - shared + 1e-9))


def best_boxes(found: Detections, nouns: Nouns, count: int) -> list[int]:
    """Boxes that are likely to be something, with few repeats.

    Detectors are faint about scenery, so an eighth of the places are kept for it.
    """
    logits = found.vectors @ nouns.detected.T + found.offsets[:, None]
    sizes, chosen = areas(found.boxes) + 1e-5, list[int]()
    taken = np.zeros(len(logits))

    def choose(logits: Array, enough: float, repeat: float, until: int) -> None:
        names, worth = logits.argmax(axis=1), logits.max(axis=1) + np.log(np.minimum(sizes, enough))
        while len(chosen) < until:
            chosen.append(best := int((worth + taken).argmax()))
            shared = overlaps(found.boxes, found.boxes[best])
            taken[shared > _SAME_BOX] -= 20
            taken[best] -= 1000
            worth -= (names == names[best]) * (repeat + (shared > _SAME_THING))

    choose(logits, _SMALL, 0.1, count - int(count * _SCENERY_SHARE))
    choose(logits[:, nouns.things_ :], _SCENERY_AREA, 1.5, count)
    return chosen


def colour_levels(photo: Array, boxes: Array) -> Array:
    """From 0 to 3 for each box and colour. The rim of a box is mostly background, and left out."""
    small = Image.fromarray(photo).resize((2 * _GRID,) * 2, Image.Resampling.NEAREST)
    masks = colour_masks(np.array(small), 2).reshape(-1, _GRID**2)
    rims = 0.12 * (boxes[:, 2:] - boxes[:, :2])
    cover = box_coverage(boxes + np.hstack([rims, -rims]), _GRID).reshape(len(boxes), -1)
    shares = cover @ masks.T / (cover.sum(axis=1, keepdims=True) + 1e-9)
    return np.asarray(np.digitize(shares, COLOUR_LEVELS), np.uint8)

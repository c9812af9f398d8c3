"""The eleven basic colour names of English, by rule from hue, saturation and value."""

from functools import cache

import numpy as np
from PIL import Image

from sketchseek import Array, Layout, kernel

COLOURS = (
    "black", "blue", "brown", "grey", "green", "orange", "pink", "purple", "red", "white", "yellow"
)  # fmt: skip


def coloured_layout(layout: Layout, photo: Array) -> Layout:
    """With a mask from the pixels for each colour that the layout has none for."""
    names = layout.vocabulary.with_attributes(COLOURS)
    missing = [COLOURS.index(n) for n in names.attributes[len(layout.attribute_masks) :]]
    square = Image.fromarray(photo).resize(
        (4 * layout.masks.shape[1],) * 2, Image.Resampling.BICUBIC
    )
    colours = colour_masks(np.array(square), 4)[missing]
    return Layout(names, np.concatenate([layout.masks, colours], dtype=np.float16))


def colour_masks(picture: Array, cell: int) -> Array:
    """The share of each ``cell × cell`` block that has each colour, ``(11, rows, columns)``."""
    return _count(picture, _names_by_rgb(), cell)


@cache
def _names_by_rgb() -> Array:
    """A colour for each of the 32 × 32 × 32 boxes of RGB."""
    centres = (np.indices((32, 32, 32)).reshape(3, 1, -1).T * 8 + 4).astype(np.uint8)
    hue, saturation, value = np.asarray(Image.fromarray(centres).convert("HSV"))[:, 0].T / 255
    hue = hue * 360
    reddish = (hue < 14) | (hue >= 335)
    # The first rule that holds names the colour.
    rules = [
        ("black", (value < 0.14) | ((value < 0.24) & (saturation < 0.5))),
        ("white", (saturation < 0.13) & (value > 0.78)),
        ("grey", (saturation < 0.16) | (saturation * value < 0.09)),
        ("pink", reddish & (saturation < 0.55) & (value > 0.7)),
        ("brown", reddish & (hue < 14) & (saturation < 0.55)),
        ("red", reddish),
        ("orange", (hue < 42) & (saturation > 0.55) & (value > 0.7)),
        ("brown", (hue < 42) | ((hue < 55) & (value < 0.55))),
        ("yellow", (hue < 68) & (value >= 0.55)),
        ("green", hue < 172),
        ("blue", hue < 258),
        ("pink", (hue >= 295) & (value > 0.7)),
    ]
    names = [COLOURS.index(name) for name, _ in rules]
    return np.select([holds for _, holds in rules], names, COLOURS.index("purple")).astype(np.uint8)


@kernel
def _count(picture: Array, names: Array, cell: int) -> Array:
    masks = np.zeros((len(COLOURS), len(picture) // cell, picture.shape[1] // cell), np.float32)
    share = np.float32(1 / cell**2)
    for y in range(len(picture)):
        for column in range(masks.shape[2]):
            for x in range(column * cell, (column + 1) * cell):
                red, green, blue = (
                    picture[y, x, 0] >> 3,
                    picture[y, x, 1] >> 3,
                    picture[y, x, 2] >> 3,
                )
                masks[names[red << 10 | green << 5 | blue], y // cell, column] += share
    return masks

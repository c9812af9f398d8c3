"""Layouts as regions that a user can edit."""

import contourpy
import numpy as np
lazy from scipy import ndimage

from sketchseek import Array, Layout, Region, TextConverter, TextQuery

from .regions import PRESENT_AREA

# Under a half, so that smoothed neighbours overlap a little and leave no gap.
_OUTLINE_LEVEL = 0.4


def text_regions(converter: TextConverter, text: TextQuery, count: int) -> list[list[Region]]:
    """The likeliest layouts of a text, with small things in front of large ones."""
    if (found := converter.boxes(text, count)) is None:
        return [outlined(layout) for layout in converter.convert(text, count)]
    layouts = []
    for places in found:
        boxes = np.clip(places[:, :4].astype(float), 0, 1).round(3)
        order = np.argsort(-np.prod(boxes[:, 2:] - boxes[:, :2], axis=1), kind="stable")
        things = [text.things[number] for number in order]
        layouts.append(
            [
                Region(thing.object, thing.attributes, box)
                for thing, box in zip(things, boxes[order].tolist(), strict=True)
            ]
        )
    return layouts


def outlined(layout: Layout) -> list[Region]:
    """A polygon for each patch of an object. Patches come after those that enclose them."""
    labels, names, patches = layout.labels(), layout.vocabulary.objects, []
    for value in np.unique(labels[labels < len(names)]):
        parts, count = ndimage.label(labels == value)
        for number in range(1, count + 1):
            if (part := parts == number).mean() >= PRESENT_AREA:
                patches.append((names[value], ndimage.binary_fill_holes(part)))
    patches.sort(key=lambda patch: -patch[1].sum())
    outlines = ((name, _outline(mask)) for name, mask in patches)
    return [Region(name, polygon=points) for name, points in outlines if points]


def _outline(mask: Array) -> list[list[float]]:
    # Carried on past the edges, so that a patch that touches one reaches it.
    padded = np.pad(np.pad(ndimage.gaussian_filter(1.0 * mask, 0.7), 1, "edge"), 1)
    loops = contourpy.contour_generator(z=padded).lines(_OUTLINE_LEVEL)
    longest = max(map(np.asarray, loops), key=len, default=np.empty((0, 2)))
    points: list[list[float]] = np.clip((longest - 1.5) / len(mask), 0, 1).round(3).tolist()
    return points

"""Regions labelled with objects and attributes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import Any, Self

import attrs
import numpy as np
lazy from PIL import Image, ImageDraw

from sketchseek.data.arrays import Array
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import InputError, naming, unknown
lazy from sketchseek.data.sketch import Sketch

LAYOUT_SIZE = 50


@attrs.frozen
class Region:
    """One painted region: a box ``x0, y0, x1, y1`` or a polygon, in 0..1 from the top left.

    A ``sketch`` may show what is wanted there. ``object`` is then what it is of, or empty.
    """

    object: str
    attributes: tuple[str, ...] = ()
    box: Sequence[float] | None = None
    polygon: Sequence[Sequence[float]] | None = None
    sketch: Sketch | None = None

    def cover(self, size: int = LAYOUT_SIZE) -> Array:
        """How much of each cell of a square grid it covers."""
        if self.polygon is None:
            return box_coverage(np.array(self.box), size)
        image = Image.new("1", (8 * size, 8 * size))
        points = np.array(self.polygon) * (image.width - 1)
        ImageDraw.Draw(image).polygon(points.round().ravel().tolist(), 1)
        return coverage(np.asarray(image), size)


@attrs.frozen(eq=False, repr=False)
class Layout:
    """How much of each cell of a square grid each object and attribute covers.

    Attributes
    ----------
    masks : float array, (len(vocabulary), size, size)
        From 0 to 1: a share of the cell, or a probability. The grid is stretched over the photo.
    instances : float array, (n, 6 + attributes), or None
        Things that a detector has told apart, even where they touch. A row holds the object's
        position in the vocabulary, a confidence, ``x0, y0, x1, y1``, and each attribute's share.
    is_partial : bool
        Whether it says nothing about the cells that it leaves empty, as when a user paints a few.
    """

    vocabulary: Vocabulary
    masks: Array
    instances: Array | None = None
    is_partial: bool = False

    @classmethod
    def from_labels(
        cls, labels: Array, names: Sequence[str], vocabulary: Vocabulary, size: int = LAYOUT_SIZE
    ) -> Self:
        """``names[v]`` names the value v. What is not in the vocabulary stays unlabelled."""
        masks = np.zeros((len(vocabulary), size, size), np.float32)
        for value in np.flatnonzero(np.bincount(labels.ravel())[: len(names)]).tolist():
            if names[value] in vocabulary.objects:
                masks[vocabulary.objects.index(names[value])] += coverage(labels == value, size)
        return cls(vocabulary, masks)

    @classmethod
    def from_regions(cls, regions: Sequence[Region], vocabulary: Vocabulary) -> Self:
        """Paint regions in order, so that later ones cover earlier ones."""
        masks = np.zeros((len(vocabulary), LAYOUT_SIZE, LAYOUT_SIZE), np.float32)
        for number, region in enumerate(regions, 1):
            with naming(f"region {number}"):
                painted = [_position("object", region.object, vocabulary.objects)]
                painted += [
                    len(vocabulary.objects) + _position("attribute", name, vocabulary.attributes)
                    for name in region.attributes
                ]
            paint(masks, region.cover(), painted)
        return cls(vocabulary, masks, is_partial=True)

    @staticmethod
    def pack(layouts: Sequence[Layout]) -> dict[str, Any]:
        """Layouts of one vocabulary, as a few arrays that can be stored."""
        found = [one.instances for one in layouts if one.instances is not None]
        return {
            "vocabulary": layouts[0].vocabulary.plain(),
            "masks": [
                np.stack([one.masks for one in same])
                for _, same in groupby(layouts, lambda one: one.masks.shape)
            ],
            "instances": np.concatenate(found) if found else None,
            "counts": np.array(
                [-1 if one.instances is None else len(one.instances) for one in layouts]
            ),
        }

    @classmethod
    def unpack(cls, packed: Mapping[str, Any]) -> list[Self]:
        vocabulary, counts = Vocabulary(**packed["vocabulary"]), packed["counts"]
        rows = zip(chain(*packed["masks"]), counts, np.cumsum(np.maximum(counts, 0)), strict=True)
        return [
            cls(vocabulary, masks, None if count < 0 else packed["instances"][end - count : end])
            for masks, count, end in rows
        ]

    @property
    def object_masks(self) -> Array:
        return self.masks[: len(self.vocabulary.objects)]

    @property
    def attribute_masks(self) -> Array:
        return self.masks[len(self.vocabulary.objects) :]

    def compact(self) -> Self:
        """In half precision, for keeping thousands."""
        return attrs.evolve(self, masks=self.masks.astype(np.float16, copy=False))

    def labels(self) -> Array:
        """The likeliest object of each cell, or the number of objects where none is likelier."""
        objects = self.object_masks.astype(np.float32)
        return np.asarray(np.concatenate([objects, 1 - objects.sum(0, keepdims=True)]).argmax(0))

    def __repr__(self) -> str:
        return f"Layout({len(self.vocabulary)} masks of {self.masks.shape[1:]})"


def _position(what: str, name: str, known: Sequence[str]) -> int:
    folded = [one.casefold() for one in known]
    if name.strip().casefold() not in folded:
        raise InputError(unknown(what, name, known))
    return folded.index(name.strip().casefold())


def coverage(masks: Array, size: int) -> Array:
    """The exact mean of ``(..., height, width)`` masks over each cell of a square grid."""
    values = np.asarray(masks, np.float32)
    height, width = values.shape[-2:]
    if height == width == size:
        return values
    return np.asarray(_overlaps(size, height) @ values @ _overlaps(size, width).T)


def box_coverage(boxes: Array, size: int) -> Array:
    """``(..., size, size)`` masks of boxes ``(..., 4)``, given as ``x0, y0, x1, y1`` in 0..1."""
    across, down = (_spans(boxes[..., axis], boxes[..., axis + 2], size) for axis in (0, 1))
    return np.asarray(down[..., :, None] * across[..., None, :])


def _spans(starts: Array, stops: Array, size: int) -> Array:
    cells = np.arange(size)
    shared = np.minimum(stops[..., None] * size, cells + 1) - np.maximum(
        starts[..., None] * size, cells
    )
    return np.asarray(np.maximum(shared, 0), np.float32)


@lru_cache(64)
def _overlaps(cells: int, pixels: int) -> Array:
    edges = np.arange(pixels + 1) / pixels
    return np.ascontiguousarray(_spans(edges[:-1], edges[1:], cells).T)


def paint(masks: Array, cover: Array, channels: Sequence[int]) -> None:
    """Put a region with these channels on top of whatever the masks hold."""
    masks *= 1 - cover
    masks[list(channels)] += cover

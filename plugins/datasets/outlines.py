"""Turn annotated outlines into label maps."""

from abc import ABC
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Literal, Self

import attrs
import numpy as np
from PIL import Image, ImageDraw

from sketchseek import (
    VOID,
    Array,
    File,
    InputError,
    Scene,
    component,
    parallel_map,
    photo_size,
    read_photo,
)

from .locations import AtPath

Frame = Literal["declared", "photo"] | None

# Label maps are drawn no larger than this. Layouts are far coarser.
_MAX_SIDE = 1024


@component
class WithOutlines(AtPath, ABC):
    """A data set whose annotations may declare the size of each photo.

    Parameters
    ----------
    outlines_in : "declared", "photo" or None
        Whose pixels the outlines are in where the two sizes differ: "declared" if the photos were
        resized later, and "photo" if the declared size is wrong. By default that is an error.
    """

    outlines_in: Frame = None


@attrs.frozen(eq=False)
class Shape:
    """One object: polygons ``(n, 2)`` in pixels, or a mask.

    A mask fills the box of its one polygon, or the whole photo if it has none.
    """

    name: str
    polygons: Sequence[Array]
    mask: Callable[[], Array] | None = None


def box_corners(x0: float, y0: float, x1: float, y1: float) -> Array:
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float)


@attrs.frozen(eq=False)
class Outlined:
    """A photo with its shapes. Sizes are ``(width, height)``, and ``origin`` declares one."""

    name: str
    photo: Callable[[], Array]
    size: Callable[[], tuple[int, int]]
    shapes: Sequence[Shape]
    declared: tuple[int, int] | None = None
    origin: str = ""

    @classmethod
    def of(
        cls,
        name: str,
        photo: File,
        shapes: Sequence[Shape],
        declared: tuple[int, int] | None = None,
        origin: str = "",
    ) -> Self:
        read, size = partial(read_photo, photo), partial(photo_size, photo)
        return cls(name, read, size, shapes, declared, origin)

    def check_size(self) -> None:
        if self.declared and self.declared != (size := self.size()):
            hint = " (was it turned?)" * (self.declared == size[::-1])
            raise InputError(
                f"{self.origin}: declares {self.name} as {self.declared[0]} × {self.declared[1]}, "
                f"and the photo is {size[0]} × {size[1]}{hint}. Use --set dataset.outlines_in="
                "declared if the photos were resized later, or =photo if that size is wrong."
            )


def declared_size(width: str | float | None, height: str | float | None) -> tuple[int, int] | None:
    """Tools write an unknown size as nothing or as zero."""
    size = round(float(width or 0)), round(float(height or 0))
    return size if min(size) > 0 else None


def outlined_scenes(
    photos: Iterable[Outlined], frame: Frame = None
) -> tuple[list[str], list[Scene]]:
    """The classes, and a scene for each photo."""
    rows = list(photos)
    if frame is None:
        parallel_map(Outlined.check_size, rows, label="Checking the photos' sizes")
    classes = [VOID, *sorted({shape.name for row in rows for shape in row.shapes} - {VOID})]
    values = {name: value for value, name in enumerate(classes)}

    def labels(row: Outlined) -> Array:
        size = row.declared if row.declared and frame != "photo" else row.size()
        return _paint(size, row.shapes, values)

    return classes, [Scene(row.name, row.photo, partial(labels, row)) for row in rows]


def _paint(size: Sequence[int], shapes: Sequence[Shape], values: Mapping[str, int]) -> Array:
    scale = min(1, _MAX_SIDE / max(*size, 1))
    canvas = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    # Outlines carry no depth, so small things go in front: a window on its building.
    labels = np.zeros(canvas[::-1], np.uint16)
    front_area = np.full(labels.shape, labels.size, np.int32)
    for shape in shapes:
        covered = _cover(shape, canvas, scale)
        area = np.count_nonzero(covered)
        in_front = covered & (area <= front_area)
        labels[in_front], front_area[in_front] = values[shape.name], area
    return labels


def _cover(shape: Shape, canvas: tuple[int, int], scale: float) -> Array:
    if shape.mask is not None and not shape.polygons:
        return np.asarray(Image.fromarray(shape.mask()).resize(canvas))
    cover = Image.new("1", canvas)
    for polygon in shape.polygons:
        points = np.clip(np.nan_to_num(polygon * scale), -4 * _MAX_SIDE, 4 * _MAX_SIDE)
        if shape.mask is not None:
            low, high = np.rint([points.min(axis=0), points.max(axis=0)]).astype(int).tolist()
            extent = max(high[0] - low[0], 1), max(high[1] - low[1], 1)
            cover.paste(Image.fromarray(shape.mask()).resize(extent), (low[0], low[1]))
        elif len(points) > 2:
            ImageDraw.Draw(cover).polygon(points.ravel().tolist(), 1)
    return np.asarray(cover)

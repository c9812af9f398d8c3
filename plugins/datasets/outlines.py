"""Turn annotated outlines into label maps."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import attrs
import numpy as np
from PIL import Image, ImageDraw

from sketchseek import VOID, Array, Scene

# Label maps are drawn no larger than this. Layouts are far coarser.
_MAX_SIDE = 1024


@attrs.frozen(eq=False)
class Shape:
    """One object: polygons ``(n, 2)`` in pixels, or a mask that fills its one polygon's box."""

    name: str
    polygons: Sequence[Array]
    mask: Callable[[], Array] | None = None


def box_corners(x0: float, y0: float, x1: float, y1: float) -> Array:
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float)


def outlined_scenes(
    photos: Iterable[tuple[str, Callable[[], Array], Callable[[], Sequence[int]], Sequence[Shape]]],
) -> tuple[list[str], list[Scene]]:
    """The classes and scenes for rows of name, photo, ``(width, height)`` and shapes."""
    rows = list(photos)
    classes = [VOID, *sorted({shape.name for *_, shapes in rows for shape in shapes} - {VOID})]
    values = {name: value for value, name in enumerate(classes)}

    def labels(size: Callable[[], Sequence[int]], shapes: Sequence[Shape]) -> Callable[[], Array]:
        return lambda: _paint(size(), shapes, values)

    return classes, [Scene(name, photo, labels(size, shapes)) for name, photo, size, shapes in rows]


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

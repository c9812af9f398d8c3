"""Pictures of one category, as PNG."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from sketchseek.analysis.clusters import Category
from sketchseek.data.sketch import Sketch

_INKS = ("#1a1a1a", "#d55e00", "#0072b2", "#009e73", "#cc79a7")
_SHADES = 4
_TILE, _ICON, _ORDER = 52, 112, 160


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "png")
    return file.getvalue()


def _sheet(size: tuple[int, int]) -> Image.Image:
    """With a few shades of each cluster's ink, which keeps hundreds of pictures small."""
    sheet, inks = Image.new("P", size), np.array([ImageColor.getrgb(ink) for ink in _INKS])
    shades = 255 + (inks[:, None] - 255) * np.linspace(0, 1, _SHADES)[:, None]
    sheet.putpalette(shades.astype(np.uint8).tobytes())
    return sheet


def _tile(sketch: Sketch, side: int, cluster: int) -> Image.Image:
    shades = np.rint(sketch.render(side, 0.9, 0.6 + side / 160) * (_SHADES - 1))
    values = (shades + (shades > 0) * _SHADES * (cluster % len(_INKS))).astype(np.uint8)
    return Image.frombytes("P", (side, side), values.tobytes())


def iconic_picture(category: Category, sketches: Sequence[Sketch]) -> bytes:
    """The iconic sketch of each cluster, side by side (Eitz 2012, Fig. 8)."""
    sheet = _sheet((_ICON * len(category.iconic), _ICON))
    for cluster, position in enumerate(category.iconic):
        sheet.paste(_tile(sketches[position], _ICON, cluster), (cluster * _ICON, 0))
    return _png(sheet)


def map_picture(category: Category, sketches: Sequence[Sketch]) -> bytes:
    """Each sketch in the free cell nearest to its t-SNE place (Eitz 2012, Fig. 9)."""
    side = int(np.ceil(np.sqrt(2.4 * len(category.members))))
    cells = np.indices((side, side)).reshape(2, -1).T
    _, chosen = linear_sum_assignment(cdist(category.places * (side - 1), cells, "sqeuclidean"))
    sheet = _sheet((side * _TILE,) * 2)
    for position, cluster, (x, y) in zip(
        category.members, category.clusters, cells[chosen], strict=True
    ):
        sheet.paste(_tile(sketches[position], _TILE, cluster), (x * _TILE, y * _TILE))
    return _png(sheet)


def order_picture(sketches: Sequence[Sketch]) -> bytes:
    """All sketches over each other, from blue for first to red for last (Eitz 2012, Fig. 13)."""
    from matplotlib import colormaps

    ink, times = np.zeros((2, _ORDER, _ORDER))
    for sketch in sketches:
        canvas, strokes = Image.new("F", (_ORDER, _ORDER)), sketch.strokes or []
        pen = ImageDraw.Draw(canvas)
        for time, stroke in zip(np.linspace(0, 1, len(strokes)), strokes, strict=True):
            pen.line(((stroke * 0.92 + 0.5) * _ORDER).ravel().tolist(), 1 + float(time), 3)
        drawn = np.asarray(canvas)
        ink, times = ink + (drawn > 0), times + np.maximum(drawn - 1, 0)
    colours = colormaps["turbo"](0.08 + 0.87 * times / np.maximum(ink, 1))[..., :3]
    cover = np.minimum(ink / max(np.quantile(ink, 0.98), 1), 1)[..., None]
    return _png(Image.fromarray(np.rint(255 * (1 - cover + cover * colours)).astype(np.uint8)))

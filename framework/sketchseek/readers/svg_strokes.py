"""Take the strokes from an SVG of one thin pen, which is far quicker than rendering it."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np
from fontTools.misc.transform import Identity, Transform
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from PIL import ImageColor

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import MAX_POINTS

_INHERITED = {"fill": "black", "stroke": "none", "stroke-width": "1"}
_HARMLESS = {*_INHERITED, "id", "stroke-linecap", "stroke-linejoin"}
_ATTRIBUTES = {
    "svg": {*_HARMLESS, "viewBox", "width", "height", "version", "preserveAspectRatio", "xmlns"},
    "g": {*_HARMLESS, "transform"},
    "path": {*_HARMLESS, "transform", "d"},
}
_CALL = re.compile(r"\s*(translate|scale|matrix)\(([^()]*)\)\s*,?")
_PATH_DATA = re.compile(r"\s*[Mm][\d\s,.eE+\-MmLlHhVvCcSsQqTtAaZz]*")
# With a pen wider than this share of the drawing, lines run together into areas.
_WIDEST_PEN = 0.02
_POINTS, _FEWEST_STEPS, _MOST_STEPS = 1500, 4, 32

type _Point = tuple[float, float]


def plain_strokes(root: Element) -> list[Array] | None:
    """None unless it has only unfilled paths of one colour, all on the page."""
    try:
        left, top, width, height = _numbers(root.attrib["viewBox"])
        paths = list(_paths(root, _INHERITED, Identity, root))
        [colour] = {style["stroke"] for _, style, _ in paths}
        is_opaque = colour == "currentColor" or len(ImageColor.getrgb(colour)) == 3
        pens = [float(s["stroke-width"]) * np.abs(own[:4]).max() for _, s, own in paths]
        strokes = _flattened([(curves, own) for data, _, own in paths for curves in _curves(data)])
    except ValueError, LookupError, TypeError, ArithmeticError:  # the renderer has the last word
        return None
    points = np.concatenate(strokes)
    is_thin = 0 < min(pens) <= max(pens) <= _WIDEST_PEN * np.ptp(points, axis=0).max()
    is_shown = (points >= (left, top)).all() and (points <= (left + width, top + height)).all()
    is_cropped = not root.get("preserveAspectRatio", "meet").endswith("meet")
    return strokes if is_opaque and is_thin and is_shown and not is_cropped else None


def _paths(
    element: Element, style: dict[str, str], outer: Transform, root: Element
) -> Iterator[tuple[str, dict[str, str], Transform]]:
    tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
    if not element.attrib.keys() <= _ATTRIBUTES[tag] or (tag == "svg") != (element is root):
        raise ValueError(tag)
    style = {key: element.get(key, value) for key, value in style.items()}
    own = outer.transform(_transform(element.get("transform", "")))
    if tag == "path":
        if style["fill"] != "none" or len(element):
            raise ValueError(tag)
        yield element.attrib["d"], style, own
    for child in element:
        yield from _paths(child, style, own, root)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.replace(",", " ").split()]


def _transform(text: str) -> Transform:
    if _CALL.sub("", text):
        raise ValueError(text)
    whole = Identity
    for name, arguments in _CALL.findall(text):
        values = _numbers(arguments)
        whole = whole.transform(values) if name == "matrix" else getattr(whole, name)(*values)
    return whole


class _Pen(BasePen):  # type: ignore[misc]
    """Keeps each stroke as the control points of cubic curves."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[list[tuple[_Point, ...]]] = []

    def _moveTo(self, _: _Point) -> None:
        self.strokes.append([])

    def _lineTo(self, end: _Point) -> None:
        self._curveToOne(self._getCurrentPoint(), end, end)

    def _curveToOne(self, *points: _Point) -> None:
        self.strokes[-1].append((self._getCurrentPoint(), *points))


def _curves(data: str) -> list[Array]:
    # fontTools passes over stray characters, and loses its place if drawing goes on after a Z.
    if not _PATH_DATA.fullmatch(data) or re.search(r"[Zz]\s*[^\sMm]", data):
        raise ValueError(data)
    parse_path(data, pen := _Pen())
    return [np.array(stroke) for stroke in pen.strokes if stroke]


def _flattened(strokes: list[tuple[Array, Transform]]) -> list[Array]:
    count = sum(len(curves) for curves, _ in strokes)
    steps = min(max(_POINTS // count, _FEWEST_STEPS), _MOST_STEPS)
    if count * (steps + 1) > MAX_POINTS:
        raise ValueError(count)
    t = np.linspace(0, 1, steps + 1)[:, None]
    weights = np.array([1, 3, 3, 1]) * t ** np.arange(4) * (1 - t) ** np.arange(4)[::-1]
    return [
        (weights @ curves).reshape(-1, 2) @ np.reshape(own[:4], (2, 2)) + own[4:]
        for curves, own in strokes
    ]

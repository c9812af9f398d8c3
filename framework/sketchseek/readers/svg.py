"""Read SVG as a viewer would show it, without letting it reach for other files."""

import gzip
import io
import zlib
from base64 import b64decode
from itertools import islice
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageChops, ImageOps

from sketchseek.data.bitmaps import on_white
from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError, naming
from sketchseek.readers.images import decode_image, opened_image
lazy from sketchseek.readers.css import simplify_css
lazy from sketchseek.readers.svg_strokes import plain_strokes

SVG_SUFFIXES = (".svg", ".svgz")
MAX_SVG_BYTES = 20_000_000
MAX_SVG_DEPTH = 200
# Each copy that a <use> makes counts, as a few lines of them can multiply into millions.
MAX_SVG_ELEMENTS = 50_000

_NAMESPACE = "http://www.w3.org/2000/svg"
_SIDE, _LARGEST_SIDE = 480, 4000
# A drawing that comes out smaller than this, in a corner of a large page, is rendered again.
_SMALLEST_DRAWING = 240
# So is one of hairlines, which cover a part of a pixel and stand out by few grey levels.
_FAINT = 64
# Blurs and drop shadows are no part of the pen's path, and one can take minutes to render.
_NO_FILTERS = "* { filter: none !important }"
_EMBEDDED_BITMAPS = tuple(f"data:image/{kind};" for kind in ("png", "jpeg", "jpg", "gif", "webp"))


def read_svg(content: bytes, name: str = "") -> Sketch:
    """The strokes of a plain pen drawing, or else the traced picture."""
    root = _parsed(content)
    if strokes := plain_strokes(root):
        return Sketch.from_strokes(strokes, name)
    return Sketch.from_image(_picture(root), name)


def render_svg(content: bytes) -> Image.Image:
    """The picture that an SVG file shows, large and dark enough to trace."""
    return _picture(_parsed(content))


def _picture(root: ElementTree.Element) -> Image.Image:
    document = _self_contained(root)
    image = _render(document, _SIDE)
    drawn, contrast = _marks(image)
    if (short := max(_FAINT / max(contrast, 1), _SMALLEST_DRAWING / max(drawn, 1))) > 1:
        image = _render(document, min(int(2 * short * _SIDE), _LARGEST_SIDE))
    if image.getbbox() is None:
        raise InputError("the SVG draws nothing on its page (text and linked files are not drawn)")
    if contrast < _FAINT or _painted_page(image):
        flat = on_white(image)
        return ImageOps.autocontrast(flat, preserve_tone=True) if contrast < _FAINT else flat
    return image


def _painted_page(image: Image.Image) -> Image.Image | None:
    """The opaque rectangle that the drawing lies on, if it has one."""
    page = image.crop(image.getchannel("A").point(lambda alpha: alpha // 255).getbbox())
    return page if page.getchannel("A").getextrema()[0] == 255 else None


def _marks(image: Image.Image) -> tuple[int, int]:
    """The size of what is drawn, and by how many grey levels it stands out from its page."""
    marks = image.getchannel("A")
    if page := _painted_page(image):
        marks = ImageChops.difference(page, Image.new("RGBA", page.size, page.getpixel((0, 0))))
    left, top, right, bottom = marks.getbbox(alpha_only=False) or (0, 0, 0, 0)
    return max(right - left, bottom - top), int(np.max(marks.getextrema()))


def _unzipped(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_SVG_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged compressed SVG: {error}") from error
    if len(content) > MAX_SVG_BYTES:
        raise InputError(f"unpacks to more than the limit of {MAX_SVG_BYTES:,} bytes")
    return content


def _parsed(content: bytes) -> ElementTree.Element:
    content = _unzipped(content)
    if len(content) > MAX_SVG_BYTES:
        raise InputError(f"has {len(content):,} bytes; the limit is {MAX_SVG_BYTES:,}")
    try:
        starts = ElementTree.iterparse(io.BytesIO(content.lstrip()), ["start"])
        elements = [element for _, element in islice(starts, MAX_SVG_ELEMENTS + 1)]
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"is not valid SVG: {error}") from error
    _check_drawn_size(elements)
    root: ElementTree.Element = elements[0]
    return root


def _self_contained(root: ElementTree.Element) -> str:
    if root.tag == "svg":  # as copied out of an HTML page
        root.set("xmlns", _NAMESPACE)
    simplify_css(root)  # before the links are checked, as it could spell one
    for element in root.iter():
        for key, target in _links(element):
            if target.startswith(_EMBEDDED_BITMAPS):
                _check_embedded(target)
            elif not target.startswith("#"):
                del element.attrib[key]
    return ElementTree.tostring(root, encoding="unicode")


def _links(element: ElementTree.Element) -> list[tuple[str, str]]:
    return [(key, target) for key, target in element.items() if key.endswith("href")]


def _check_drawn_size(elements: list[ElementTree.Element]) -> None:
    """Visit every element, and again wherever a <use> repeats it."""
    by_link = {f"#{element.get('id')}": element for element in elements if element.get("id")}
    waiting = [(elements[0], 1)]
    for _ in range(MAX_SVG_ELEMENTS):
        element, depth = waiting.pop()
        if depth > MAX_SVG_DEPTH:
            raise InputError(f"nests elements deeper than the limit of {MAX_SVG_DEPTH}")
        inside = list(element)
        if element.tag.rpartition("}")[2] == "use":
            inside += [by_link[target] for _, target in _links(element) if target in by_link]
        waiting += [(child, depth + 1) for child in inside]
        if not waiting:
            return
    raise InputError(f"draws more than the limit of {MAX_SVG_ELEMENTS:,} elements")


def _check_embedded(address: str) -> None:
    """The renderer has no limit on pixels of its own."""
    with naming("its embedded picture"):
        try:
            content = b64decode(address.partition(",")[2] + "==")
        except ValueError as error:
            raise InputError("is not valid base64") from error
        with opened_image(io.BytesIO(content)):
            pass


def _render(document: str, side: int) -> Image.Image:
    import resvg_py

    try:
        png = resvg_py.svg_to_bytes(
            document,
            width=side,
            height=side,
            dpi=96,
            skip_system_fonts=True,
            style_sheet=_NO_FILTERS,
        )
    except ValueError as error:
        raise InputError(f"is not valid SVG: {error}") from error
    return decode_image(png).convert("RGBA")

"""Rasterise SVG as a viewer would, without letting it reach for other files."""

from xml.etree import ElementTree

from PIL import Image

from sketchseek.errors import InputError
from sketchseek.readers.images import decode_image

MAX_SVG_BYTES = 20_000_000
MAX_SVG_DEPTH = 200

_NAMESPACE = "http://www.w3.org/2000/svg"
_SIDE, _LARGEST_SIDE = 800, 4000
# A drawing that comes out smaller than this, in a corner of a large page, is rendered again.
_SMALLEST_DRAWING = 300


def render_svg(content: bytes) -> Image.Image:
    """The picture that an SVG file shows, on a transparent background."""
    document = _self_contained(content)
    image = _render(document, _SIDE)
    box = image.getbbox()
    if box is None:
        raise InputError("the SVG draws nothing on its page (text is not drawn)")
    drawn = max(box[2] - box[0], box[3] - box[1])
    if drawn < _SMALLEST_DRAWING:
        return _render(document, min(2 * _SIDE * _SMALLEST_DRAWING // drawn, _LARGEST_SIDE))
    return image


def _self_contained(content: bytes) -> str:
    if len(content) > MAX_SVG_BYTES:
        raise InputError(f"has {len(content):,} bytes; the limit for SVG is {MAX_SVG_BYTES:,}")
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"is not valid SVG: {error}") from error
    if root.tag == "svg":  # as copied out of an HTML page
        root.set("xmlns", _NAMESPACE)
    level = [root]
    for _ in range(MAX_SVG_DEPTH):
        for element in level:
            for key, target in list(element.attrib.items()):
                if key.endswith("href") and not target.startswith(("#", "data:image/")):
                    del element.attrib[key]
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"nests elements deeper than the limit of {MAX_SVG_DEPTH}")
    return ElementTree.tostring(root, encoding="unicode")


def _render(document: str, side: int) -> Image.Image:
    import resvg_py

    try:
        png = resvg_py.svg_to_bytes(
            document, width=side, height=side, dpi=96, skip_system_fonts=True
        )
    except ValueError as error:
        raise InputError(f"is not valid SVG: {error}") from error
    return decode_image(png)

"""Bring a Pillow image of any mode, size and orientation into a plain form."""

import struct
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import ExifTags, Image

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_COLOUR_INFO = ("transparency", "icc_profile", "code_points")
# A converted copy of a whole large picture would double the memory, and miss the processor's cache.
_STRIP_PIXELS = 2**20


def orientation(image: Image.Image) -> int:
    """The EXIF orientation, from 1 to 8. Broken EXIF counts as upright, as it does in viewers."""
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError, ValueError, struct.error:
        return 1
    return value if value in _TURNS else 1


def upright(image: Image.Image) -> Image.Image:
    """Apply the EXIF orientation. Pillow's own call also rewrites EXIF, and fails on odd tags."""
    image.load()  # TIFF turns itself here
    turn = _TURNS.get(orientation(image))
    if turn is None:
        return image
    turned = image.transpose(turn)
    turned.info = {key: value for key, value in image.info.items() if key in _COLOUR_INFO}
    return turned


def is_deep(image: Image.Image) -> bool:
    """Whether it has more than eight bits of grey, which Pillow's conversions clip at 255."""
    return image.mode.startswith(("I", "F"))


def reduced(image: Image.Image, factor: int, levels: tuple[float, float] = (0, 255)) -> Image.Image:
    """L, RGB or RGBA, a whole factor smaller. ``levels`` are black and white in a deep image."""
    convert: Callable[[Image.Image], Image.Image]
    if is_deep(image):
        mode, convert = "L", partial(_stretched, low=levels[0], high=levels[1])
    else:
        mode = "RGBA" if image.has_transparency_data else "L" if _is_grey(image) else "RGB"
        convert = partial(Image.Image.convert, mode=mode)
    if image.mode == mode and (factor == 1 or mode != "RGBA"):
        return image.reduce(factor) if factor > 1 else image
    if factor == 1:
        return convert(image)
    small = Image.new(mode, (-(-image.width // factor), -(-image.height // factor)))
    rows = factor * max(_STRIP_PIXELS // (factor * image.width), 1)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        small.paste(convert(strip).reduce(factor), (0, top // factor))
    return small


def on_white(image: Image.Image) -> Image.Image:
    """Lay an RGBA image on a white sheet."""
    sheet = Image.new("RGB", image.size, "white")
    sheet.paste(image, mask=image)
    return sheet


def _is_grey(image: Image.Image) -> bool:
    if image.mode == "P":
        return not np.ptp(np.reshape(image.getpalette() or [], (-1, 3)), axis=1).any()
    return image.mode in ("1", "L")


def _stretched(image: Image.Image, low: float, high: float) -> Image.Image:
    values = np.nan_to_num(np.array(image, np.float32), copy=False)
    shares = np.clip((values - low) / max(high - low, 1e-30), 0, 1)
    return Image.fromarray(np.rint(shares * 255).astype(np.uint8))

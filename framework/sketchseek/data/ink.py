"""Tell ink from paper in a bitmap, whatever their colours and the lighting."""

from contextlib import suppress

import numpy as np
from PIL import Image, ImageChops, ImageFilter, ImageOps

from sketchseek.data.arrays import Array
from sketchseek.data.bitmaps import is_deep, on_white, reduced, upright
from sketchseek.errors import InputError

# These import scipy, which clean drawings do without.
lazy from sketchseek.data.clutter import without_rules, without_specks
lazy from sketchseek.data.paper import darkness_on_paper, small_sheet

# Grey levels. Less than this is paper grain or JPEG noise.
_MIN_CONTRAST = 12
# Under a half, so that a hairline smeared over two pixels stays unbroken.
_INK_LEVEL = 0.4
# Grey levels beyond the reach of a photo's noise.
_VISIBLE = 6
# A smaller bitmap is enlarged while it is still grey, as its greys say where lines run.
_SMALLEST_SIDE, _LARGEST_SIDE = 100, 4096
# Photos are reduced to a longer side of between one and two times this.
_PHOTO_SIDE = 1000
# A page is ruled if so many lines run off both of two opposite sides.
_LINES_OFF_THE_PAGE = 8
# A darker background may be a table with a sheet on it.
_WHITE = 235
# Unevenness is sampled on a grid over the drawing. It is what this share of its patches stay under.
_PATCHES, _SAMPLES, _UNEVEN_SHARE = 12, 6, 0.7
#: Grey levels. A picture that is more uneven than this is a photo of something besides a drawing.
UNEVEN = 3.5
NOT_A_SKETCH = "this does not look like a sketch"


def find_ink(image: Image.Image) -> tuple[Array, float]:
    """A mask that is True on ink, and how uneven the paper between the lines is."""
    image = _opaque(upright(image))
    grey = _grey(image)
    pixels, counts = np.asarray(grey), np.array(grey.histogram())
    paper = _flat_paper(pixels, counts)
    if (paper is None or paper < _WHITE) and (found := _on_small_sheet(image)):
        return found
    if paper is None:
        return _photographed_ink(image)
    darkest, lightest = np.flatnonzero(counts)[[0, -1]]
    if lightest - paper > paper - darkest:  # chalk on a board
        pixels, counts, paper = ~pixels, counts[::-1], 255 - paper
    threshold = paper - _INK_LEVEL * _pen_darkness(counts[paper::-1])
    if max(grey.size) < _SMALLEST_SIDE:
        factor = 4 * _SMALLEST_SIDE // max(grey.size)
        pixels = np.asarray(ImageOps.scale(Image.fromarray(pixels), factor))
    mask = pixels <= int(threshold)
    is_plain = max(grey.size) < _SMALLEST_SIDE or np.sort(counts)[-3:].sum() > 0.9 * counts.sum()
    return mask, 0.0 if is_plain else _unevenness(image, mask)


def _on_small_sheet(image: Image.Image) -> tuple[Array, float] | None:
    if max(image.size) >= _SMALLEST_SIDE and (sheet := small_sheet(image)):
        with suppress(InputError):  # then it was a white patch of the drawing
            return _photographed_ink(sheet)
    return None


def _photographed_ink(image: Image.Image) -> tuple[Array, float]:
    image = reduced(image, max(max(image.size) // _PHOTO_SIDE, 1))
    darkness, rim = darkness_on_paper(image)
    darkness = without_rules(darkness, rim, _VISIBLE)
    try:
        # Smudges are gone by now, and black specks must not outweigh a faint pencil.
        pen = _pen_darkness(np.array(Image.fromarray(darkness).histogram()), power=1)
        mask = without_specks(darkness, rim, pen, _VISIBLE)
    except InputError as error:
        raise InputError(f"{NOT_A_SKETCH}, or {error}") from None
    return mask, _unevenness(image, mask)


def _unevenness(image: Image.Image, mask: Array) -> float:
    """How many grey levels the patches between the lines lie off the mean of their neighbours.

    A patch's median passes over rules, and that mean over uneven light. Paper and flat colours
    then leave next to nothing, and the things in a photo leave much.
    """
    ink = Image.fromarray(mask)
    box, side = ink.getbbox(), _PATCHES * _SAMPLES
    colours, near_ink = (
        p.transform((side, side), Image.Transform.EXTENT, box) for p in (image, ink)
    )
    near_ink = near_ink.convert("L").filter(ImageFilter.MaxFilter(3))
    shape = _PATCHES, _SAMPLES, _PATCHES, _SAMPLES, -1
    samples = np.asarray(colours, np.float32).reshape(shape)
    is_hidden = np.broadcast_to(np.asarray(near_ink).reshape(shape) > 0, samples.shape)
    patches = np.ma.median(np.ma.array(samples, mask=is_hidden), axis=(1, 3))
    bends = [np.ma.compressed(abs(np.ma.diff(patches, 2, axis)).max(2)) for axis in (0, 1)]
    return float(np.quantile(np.concatenate([*bends, [0]]), _UNEVEN_SHARE)) / 2


def _pen_darkness(counts: Array, power: int = 2) -> int:
    """From how many pixels there are of each darkness."""
    darkness = np.arange(len(counts))
    # Weighting by darkness ignores both a few black specks and a wide, faint smudge.
    weights = counts * darkness**power * (darkness >= _MIN_CONTRAST)
    if not weights.any():
        raise InputError("the picture is blank")
    return len(counts) - 1 - _quantile(weights[::-1], 0.25)


def _quantile(counts: Array, share: float) -> int:
    return int(np.searchsorted(np.cumsum(counts), share * counts.sum()))


def _flat_paper(pixels: Array, counts: Array) -> int | None:
    """The paper's one level, as a program draws it. None for a photo or a ruled page."""
    corners = pixels[[0, 0, -1, -1], [0, -1, 0, -1]]
    # A filled icon can cover most of its page.
    if corners.min() == 255 and np.sort(counts)[-3:].sum() >= 0.75 * counts.sum():
        paper = 255
    elif counts[paper := _quantile(counts, 0.5)] < counts.sum() / 2:
        return paper if max(pixels.shape) < _SMALLEST_SIDE else None
    for sides in (pixels[[0, -1]], pixels[:, [0, -1]].T):
        is_mark = np.abs(sides.astype(int) - paper) >= _MIN_CONTRAST
        if (is_mark[:, 1:] > is_mark[:, :-1]).sum(axis=1).min() >= _LINES_OFF_THE_PAGE:
            return None
    return paper


def _opaque(image: Image.Image) -> Image.Image:
    """L or RGB of a bounded size, on a sheet that the pen shows on."""
    if not (image.width and image.height):
        raise InputError("the picture has no pixels")
    factor = -(-max(image.size) // _LARGEST_SIDE)
    if is_deep(image):
        values = np.asarray(image)
        levels = float(values.min()), float(values.max())
        if not np.isfinite(levels).all():
            raise InputError("the picture has values that are not finite")
        return reduced(image, factor, levels)
    image = reduced(image, factor)
    if image.mode != "RGBA":
        return image
    alpha = image.getchannel("A")
    is_white_pen = _quantile(np.array(image.convert("L").histogram(alpha)), 0.001) > 240
    # On an opaque page, so much white is only the paper around a small drawing.
    return (
        ImageOps.invert(alpha)
        if is_white_pen and alpha.getextrema() != (255, 255)
        else on_white(image)
    )


def _grey(image: Image.Image) -> Image.Image:
    """Yellow is nearly as bright as white, and blue as dark as black, but not in every channel."""
    if image.mode == "L":
        return image
    red, green, blue = image.split()
    lightest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    # Black that covers most of a page with white corners is a filled icon, not a board.
    is_board = _quantile(np.array(green.histogram()), 0.5) <= 100
    return lightest if is_board and darkest.getpixel((0, 0)) != 255 else darkest

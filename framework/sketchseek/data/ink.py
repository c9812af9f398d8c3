"""Tell ink from paper in a bitmap, whatever their colours and the lighting."""

import numpy as np
from PIL import Image, ImageFilter

from sketchseek.data.arrays import Array
from sketchseek.errors import InputError

# Grey levels. Less than this is paper grain or JPEG noise.
_MIN_CONTRAST = 12
# Under a half, so that a hairline smeared over two pixels stays unbroken.
_INK_LEVEL = 0.4


def ink_mask(image: Image.Image) -> Image.Image:
    """A greyscale image that is 255 on ink and 0 on paper."""
    grey = _grey(image)
    counts = np.array(grey.histogram())
    darkest, lightest = np.flatnonzero(counts)[[0, -1]]
    paper = _paper_level(counts)
    if lightest - paper > paper - darkest:  # chalk on a board
        grey, counts, paper = grey.point(range(255, -1, -1)), counts[::-1], 255 - paper
    if counts[paper] < counts.sum() / 2:
        grey = _even_lighting(grey)
        counts = np.array(grey.histogram())
        paper = _paper_level(counts)
    marks = counts[: max(paper - _MIN_CONTRAST + 1, 0)]
    if not marks.any():
        raise InputError("the picture is blank")
    # Weighting by darkness ignores both a few black specks and a wide, faint smudge.
    pen = _quantile(marks * (paper - np.arange(len(marks))) ** 2, 0.25)
    threshold = paper - _INK_LEVEL * (paper - pen)
    return grey.point([255 * (level <= threshold) for level in range(256)])


def _quantile(counts: Array, share: float) -> int:
    return int(np.searchsorted(np.cumsum(counts), share * counts.sum()))


def _paper_level(counts: Array) -> int:
    return _quantile(counts, 0.5)


def _grey(image: Image.Image) -> Image.Image:
    """Eight bits of grey, in which coloured and half-transparent pens stand out."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        values = np.asarray(image, np.float32)
        if not np.isfinite(values).all():
            raise InputError("the picture has values that are not finite")
        span = max(float(np.ptp(values)), 1e-30)
        return Image.fromarray(np.rint((values - values.min()) / span * 255).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        white_pen = _quantile(np.array(image.convert("L").histogram(alpha)), 0.001) > 240
        sheet = Image.new("RGB", image.size, "black" if white_pen else "white")
        sheet.paste(image, mask=alpha)
        image = sheet
    grey = image.convert("L")
    if image.mode == "P":
        palette = np.reshape(image.getpalette() or [], (-1, 3))
        coloured = bool(np.ptp(palette, axis=1).any())
    else:
        coloured = image.mode not in ("1", "L")
    if not coloured:
        return grey
    # Yellow is nearly as bright as white, and blue as dark as black, but not in every channel.
    red, green, blue = (np.asarray(band) for band in image.convert("RGB").split())
    extreme = np.minimum if _paper_level(np.array(grey.histogram())) > 100 else np.maximum
    return Image.fromarray(extreme(extreme(red, green), blue))


def _even_lighting(grey: Image.Image) -> Image.Image:
    """Divide by the brightness of the paper, estimated by closing over the lines."""
    small = grey.resize((64, 64), Image.Resampling.BOX)
    closed = small.filter(ImageFilter.MaxFilter(9)).filter(ImageFilter.MinFilter(9))
    paper = np.asarray(closed.resize(grey.size, Image.Resampling.BILINEAR), np.float32)
    even = np.asarray(grey, np.float32) * 255 / np.maximum(paper, 1)
    return Image.fromarray(np.minimum(even, 255).astype(np.uint8))

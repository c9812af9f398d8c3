"""Take the light, the table and the shadows out of a photo of a drawing."""

import numpy as np
from PIL import Image
lazy from scipy import ndimage

from sketchseek.data.arrays import Array
from sketchseek.data.bitmaps import reduced

# As a share of the longer side. Anything wider is a shadow, the table or a filled area.
_WIDEST_LINE = 0.04
# The table is told from the sheet in blocks of so many to the longer side.
_BLOCKS = 64
# Shares of the sheet's brightness. Shadows on paper are seldom darker than the first.
_DARK, _DIM = 0.36, 0.85
# The summed difference in the shares of red, green and blue at which a surface is not the sheet.
_OTHER_COLOUR = 0.12
# A sheet that covers a share of the frame in this range is cut out before it is read.
_SMALL_SHEET = 0.01, 0.4
# It fills this share of the smallest box around it, even if it is seen from a little to one side.
_RECTANGULAR = 0.84


def small_sheet(image: Image.Image) -> Image.Image | None:
    """The part of an L or RGB photo around a white rectangle that has only thin marks on it."""
    small = reduced(image, max(max(image.size) // (4 * _BLOCKS), 1))
    whiteness = np.min([np.asarray(band) for band in small.split()], axis=0)
    block = max(max(small.size) // _BLOCKS, 1)
    whiteness = _block_medians(whiteness[None], block)[0]
    brightest = np.quantile(whiteness, 1 - _SMALL_SHEET[0])
    # The lower levels are for a sheet that lies partly in shadow.
    for level in (0.55, 0.7, _DIM):
        areas, _ = ndimage.label(whiteness >= level * brightest)
        largest = 1 + np.argsort(-np.bincount(areas.ravel())[1:])[:3]
        filled = (ndimage.binary_fill_holes(areas == number) for number in largest)
        for sheet in (area for area in filled if _is_sheet(area, whiteness)):
            rows, columns = np.nonzero(sheet)
            corners = np.array(
                [columns.min() - 1, rows.min() - 1, columns.max() + 2, rows.max() + 2]
            )
            box = corners * block * image.width / small.width
            return image.crop(np.clip(box, 0, image.size * 2).astype(int).tolist())
    return None


def _is_sheet(area: Array, whiteness: Array) -> bool:
    places = np.argwhere(area)
    touched = sum(side.any() for side in (area[0], area[-1], area[:, 0], area[:, -1]))
    if len(places) < 25 or touched > 1 or not _SMALL_SHEET[0] <= area.mean() <= _SMALL_SHEET[1]:
        return False
    angles = np.radians(range(0, 180, 3))
    widths = np.ptp(places @ [np.cos(angles), np.sin(angles)], axis=0) + 0.5
    is_rectangle = len(places) > _RECTANGULAR * widths.reshape(2, -1).prod(axis=0).min()
    # A box that is drawn has the same paper on both sides of its line.
    around = ndimage.maximum_filter(area, 11) & ~ndimage.maximum_filter(area, 3)
    is_paper = whiteness >= _DIM * np.median(whiteness[area])
    is_marked = whiteness < 0.5 * np.median(whiteness[area])
    return bool(is_rectangle and is_paper[around].mean() < 0.3 and is_marked[area].mean() < 0.1)


def darkness_on_paper(image: Image.Image) -> tuple[Array, Array]:
    """How much darker each pixel of an L or RGB photo is than the paper around it, in 0..255.

    With it comes a mask of the rim: what is off the sheet or near its edge.
    """
    pixels = np.stack([np.asarray(band) for band in image.split()])
    block = max(max(image.size) // _BLOCKS, 1)
    if _is_chalk(pixels, block):
        pixels = 255 - pixels
    paper = _closed(pixels, max(round(_WIDEST_LINE * max(image.size)), 7))
    darkness = _relative(paper - pixels, paper)

    colours = _block_medians(paper, block)
    sheet = _sheet_colour(colours)
    light = colours.max(axis=0) / sheet.max()
    tint = np.abs(colours / colours.sum(axis=0) - (sheet / sheet.sum())[:, None, None]).sum(axis=0)
    grain = _block_medians(darkness[None], block)[0]
    usual_grain = np.median(grain[light >= _DIM])
    is_rough = (grain * np.sqrt(light) > 1.5 * usual_grain + 2) & (light < _DIM)
    not_paper = (light < _DARK) | (tint > _OTHER_COLOUR)
    table = _around_the_edge(not_paper | is_rough)

    filled = ndimage.binary_dilation(not_paper & ~table & (light < _DIM), iterations=2)
    if filled.any():
        colour = sheet.astype(np.uint8)[:, None, None]
        against_sheet = _relative(colour - np.minimum(pixels, colour), colour)
        darkness = np.where(_enlarged(filled, block, darkness.shape), against_sheet, darkness)
    inside = _sheet_within(table)
    on_sheet = _enlarged(inside, block, darkness.shape)
    rim = _enlarged(ndimage.maximum_filter(~inside, 5), block, darkness.shape)
    # The paper's level is the top of its noise, so the noise reaches down twice its median.
    local_grain = ndimage.maximum_filter(ndimage.grey_opening(grain, 5), 3)
    noise = np.clip(2 * local_grain, 0, min(5 * usual_grain, 255))
    floor = _enlarged(noise.astype(np.uint8), block, darkness.shape)
    return (np.maximum(darkness, floor) - floor) * on_sheet, rim


def _is_chalk(pixels: Array, block: int) -> bool:
    """Light lines on a dark board, and not a light sheet on a dark table."""
    grey = pixels.max(axis=0)
    surface = np.percentile(_block_medians(grey[None], block), 80)
    return bool(surface < 128 and grey.max() - surface > surface - grey.min())


def _closed(pixels: Array, width: int) -> Array:
    """Fill in what is dark and narrow. Unlike a blur, this leaves no rim beside a shadow's edge."""
    # Repeating the border makes a sliver of table along it as wide as any table.
    closed = np.pad(pixels, ((0, 0), (width - 1,) * 2, (width - 1,) * 2), "edge")
    for extreme in (np.maximum, np.minimum):
        for _ in range(2):
            covered = 1
            while covered < width:
                step = min(covered, width - covered)
                closed, covered = extreme(closed[:, :-step], closed[:, step:]), covered + step
            closed = closed.swapaxes(1, 2)
    return closed


def _relative(loss: Array, paper: Array) -> Array:
    """The light lost in the channel that loses most, so that a yellow pen shows too."""
    brightness = np.maximum(paper.max(axis=0), 1)
    return np.asarray(loss.max(axis=0) * np.float32(255) / brightness, np.uint8)


def _block_medians(planes: Array, block: int) -> Array:
    """From a grid of samples in each block, and never 0, so that they can be divided by."""
    padding = [(0, 0), *((0, -side % block) for side in planes.shape[1:])]
    padded, step = np.pad(planes, padding, "edge"), max(block // 4, 1)
    blocks = padded.reshape(len(planes), -1, block, padded.shape[2] // block, block)
    return np.asarray(np.maximum(np.median(blocks[:, :, ::step, :, ::step], axis=(2, 4)), 1))


def _sheet_colour(colours: Array) -> Array:
    """The usual colour in the middle, where people hold the drawing, leaving out filled areas."""
    brightness = colours.max(axis=0)
    is_light = brightness >= 0.5 * np.percentile(brightness, 90)
    middle = np.zeros_like(is_light)
    middle[tuple(slice(side // 4, side - side // 4) for side in middle.shape)] = True
    chosen = is_light & middle if (is_light & middle).any() else is_light
    return np.asarray(np.median(colours[:, chosen], axis=1))


def _around_the_edge(blocks: Array) -> Array:
    """The areas in a corner or along a side. A drawing may touch a side, but only briefly."""
    areas, count = ndimage.label(blocks)
    sides = np.concatenate([areas[0], areas[-1], areas[:, 0], areas[:, -1]])
    is_around = np.bincount(sides, minlength=count + 1) >= _BLOCKS // 5
    is_around[areas[[0, 0, -1, -1], [0, -1, 0, -1]]] = True
    return np.asarray(is_around[areas] & blocks)


def _sheet_within(table: Array) -> Array:
    """The largest free area, less a margin for the sheet's edge and the shadow that it casts."""
    areas, count = ndimage.label(~ndimage.maximum_filter(table, 5))
    sizes = np.bincount(areas.ravel())[1:]
    return np.asarray(areas == 1 + sizes.argmax()) if count else np.zeros_like(table)


def _enlarged(blocks: Array, block: int, shape: tuple[int, ...]) -> Array:
    return blocks.repeat(block, axis=0).repeat(block, axis=1)[: shape[0], : shape[1]]

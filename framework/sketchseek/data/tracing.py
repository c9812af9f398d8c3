"""Recover where the pen's centre went from a mask of ink, which removes the line width."""

import numpy as np
from PIL import Image, ImageOps

from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

# Masks are traced with their longer side in this range: fine enough for the traced points to
# join up into lines on a canvas, and coarse enough to bound the work.
_MIN_SIDE, _MAX_SIDE = 300, 800
# Ink further than this share of the drawing from any paper is a filled area, not a thick line.
_WIDEST_PEN_RADIUS = 0.06
# A silhouette has this share of its ink in filled areas, and no lines thinner than this radius to
# speak of. People draw such a shape as its outline.
_SOLID_SHARE, _THIN_PEN_RADIUS = 0.1, 0.015
# A silhouette that covers less than this share of its page is one touch of the pen.
_LARGEST_DOT = 0.001


def _removable() -> Array:
    """Guo and Hall's thinning rule, for its two passes and all 256 neighbourhoods."""
    table = np.zeros((2, 256), np.bool_)
    for code in range(256):
        n, ne, e, se, s, sw, w, nw = (bool(code >> bit & 1) for bit in range(8))
        ring = [(n, ne, e), (e, se, s), (s, sw, w), (w, nw, n)]
        crossings = sum(not first and (corner or last) for first, corner, last in ring)
        neighbours = min(
            sum(first or corner for first, corner, _ in ring),
            sum(corner or last for _, corner, last in ring),
        )
        if crossings == 1 and 2 <= neighbours <= 3:
            table[1, code] = not ((s or sw or not nw) and w)
            table[0, code] = not ((n or ne or not se) and e)
    return table


_REMOVABLE = _removable()


def trace(mask: Array) -> Array:
    """Points ``(x, y)`` along the centre of each line and all over each filled area.

    A silhouette, such as a filled icon, gives its outline instead.
    """
    ink = _cropped_and_sized(mask)
    flat, width = np.pad(ink, 2).ravel(), ink.shape[1] + 4
    pixels = np.flatnonzero(flat)
    depth = _thin(flat, pixels, width, _REMOVABLE)
    on_line = flat[pixels]
    usual_radius, widest = np.median(depth[on_line]), _WIDEST_PEN_RADIUS * max(ink.shape)
    if usual_radius > _THIN_PEN_RADIUS * max(ink.shape) and np.mean(depth > widest) > _SOLID_SHARE:
        is_dot = np.mean(mask) < _LARGEST_DOT
        return np.zeros((1, 2)) if is_dot else _outline(np.pad(ink, 2).ravel(), width)
    filled = pixels[depth > min(1.5 * usual_radius + 1.5, widest)]
    lines = _smooth(flat, pixels[on_line], width)
    return np.concatenate([lines, np.column_stack([filled % width, filled // width])])


def _cropped_and_sized(mask: Array) -> Array:
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    ink = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    side = max(ink.shape)
    if _MIN_SIDE <= side <= _MAX_SIDE:
        return ink
    image = Image.fromarray(ink * np.uint8(255))
    if side > _MAX_SIDE:
        # Any ink in a block keeps it, or hairlines would vanish.
        return np.asarray(image.reduce(-(-side // _MAX_SIDE))) > 0
    return np.asarray(ImageOps.scale(image, -(-_MIN_SIDE // side), Image.Resampling.BILINEAR)) > 100


def _outline(flat: Array, width: int) -> Array:
    inside = np.logical_and.reduce([np.roll(flat, step) for step in (1, -1, width, -width)])
    rim = flat & ~inside
    return _smooth(rim, np.flatnonzero(rim), width)


@kernel
def _thin(ink: Array, pixels: Array, width: int, removable: Array) -> Array:
    """Thin ``ink`` in place, and give the round in which the paper reached each pixel."""
    around = (-width, 1 - width, 1, width + 1, width, width - 1, -1, -width - 1)
    reached = np.zeros(len(ink), np.uint16)
    # Only ink that touches paper can go, so a filled area costs its area once, not once a round.
    rim, doomed = np.empty(len(pixels), np.int64), np.empty(len(pixels), np.int64)
    count = step = idle_steps = 0
    for pixel in pixels:
        if _neighbourhood(ink, pixel, around) != 255:
            rim[count], reached[pixel] = pixel, 1
            count += 1
    while idle_steps < 2:
        kept = removed = 0
        for pixel in rim[:count]:
            if removable[step % 2, _neighbourhood(ink, pixel, around)]:
                doomed[removed] = pixel
                removed += 1
            else:
                rim[kept] = pixel
                kept += 1
        count, step = kept, step + 1
        for pixel in doomed[:removed]:
            ink[pixel] = False
            for offset in around:
                if ink[pixel + offset] and not reached[pixel + offset]:
                    rim[count], reached[pixel + offset] = pixel + offset, step // 2 + 1
                    count += 1
        idle_steps = idle_steps + 1 if removed == 0 else 0
    return reached[pixels]


@kernel(inline=True)
def _neighbourhood(ink: Array, pixel: int, around: tuple[int, ...]) -> int:
    code = 0
    for bit in range(8):
        code |= ink[pixel + around[bit]] << bit
    return code


@kernel
def _smooth(skeleton: Array, pixels: Array, width: int) -> Array:
    """Move each pixel to the mean of those around it, which takes the steps out of slopes."""
    points = np.empty((len(pixels), 2))
    for index in range(len(pixels)):
        count = sum_x = sum_y = 0
        for dy in range(-2, 3):
            for dx in range(-2, 3):
                weight = skeleton[pixels[index] + dy * width + dx] * (3 - max(abs(dx), abs(dy)))
                count += weight
                sum_x += weight * dx
                sum_y += weight * dy
        points[index, 0] = pixels[index] % width + sum_x / count
        points[index, 1] = pixels[index] // width + sum_y / count
    return points

"""Recover where the pen's centre went from a mask of ink, which removes the line width."""

import numpy as np
from PIL import Image

from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

# Masks are traced with their longer side in this range: fine enough for the traced points to
# join up into lines on a canvas, and coarse enough to bound the work.
_MIN_SIDE, _MAX_SIDE = 300, 800
# Ink further than this share of the drawing from any paper is a filled area, not a thick line.
_WIDEST_PEN_RADIUS = 0.06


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


def trace(mask: Image.Image) -> Array:
    """Points ``(x, y)`` along the centre of each line and all over each filled area."""
    mask = mask.crop(mask.getbbox())
    side = max(mask.size)
    if side > _MAX_SIDE:
        # Any ink in a block keeps it, or hairlines would vanish.
        ink = np.asarray(mask.reduce(-(-side // _MAX_SIDE))) > 0
    elif side < _MIN_SIDE:
        factor = -(-_MIN_SIDE // side)
        larger = (mask.width * factor, mask.height * factor)
        ink = np.asarray(mask.resize(larger, Image.Resampling.BILINEAR)) > 100
    else:
        ink = np.asarray(mask) > 0
    padded = np.pad(ink, 2)
    flat, width = padded.ravel(), padded.shape[1]
    pixels = np.flatnonzero(flat)
    depth = _thin(flat, pixels, width, _REMOVABLE)
    on_line = flat[pixels]
    pen_radius = min(1.5 * np.median(depth[on_line]) + 1.5, _WIDEST_PEN_RADIUS * max(ink.shape))
    filled = pixels[depth > pen_radius]
    lines = _smooth(flat, pixels[on_line], width)
    return np.concatenate([lines, np.column_stack([filled % width, filled // width])])


@kernel
def _thin(ink: Array, pixels: Array, width: int, removable: Array) -> Array:
    """Thin ``ink`` in place, and give the round in which the paper reached each pixel."""
    around = (-width, 1 - width, 1, width + 1, width, width - 1, -1, -width - 1)
    depth = np.zeros(len(pixels), np.int32)
    alive = np.arange(len(pixels))
    doomed = np.empty(len(pixels), np.int64)
    count, step, idle_steps = len(pixels), 0, 0
    while idle_steps < 2:
        kept = removed = 0
        for slot in range(count):
            index = alive[slot]
            code = 0
            for bit in range(8):
                code |= ink[pixels[index] + around[bit]] << bit
            if code != 255 and depth[index] == 0:
                depth[index] = step // 2 + 1
            if removable[step % 2, code]:
                doomed[removed] = pixels[index]
                removed += 1
            else:
                alive[kept] = index
                kept += 1
        for slot in range(removed):
            ink[doomed[slot]] = False
        count, step = kept, step + 1
        idle_steps = idle_steps + 1 if removed == 0 else 0
    return depth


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

"""Take ruled lines, the sheet's edges and specks out of the marks on a photographed page."""

import attrs
import numpy as np
lazy from scipy import ndimage

from sketchseek.data.arrays import Array
from sketchseek.errors import InputError
from sketchseek.runtime.compiled import kernel

# A straight line covers this share of the shorter side or, near a corner, most of what it can.
_LONG, _MOST = 0.45, 0.8
_STEEPEST = 0.3
# It is printed if it is this much fainter than the pen, or is one of so many across the sheet.
_FAINT, _MANY_RULES = 0.7, 8
_COLUMN_STEP = 4
# Pressure varies along a line. A stroke is followed down to the first share of the pen's darkness,
# if it reaches the second somewhere.
_TRAILING_OFF, _FIRM = 0.33, 0.5
# The summed darkness of two black pixels. Less is grain.
_LEAST_INK = 510
# Marks within this share of the longer side of each other belong together.
_NEAR = 0.04
# A group with less than this share of the greatest one's weight is a stray, unless it lies within
# the drawing. Dark ink weighs far more than faint.
_SPECK = 0.03


@attrs.frozen(eq=False)
class _Line:
    """A straight run of marks, one pixel wide. ``cover`` is its share of the sheet's width."""

    pixels: tuple[Array, Array]
    middle: int
    cover: float
    darkness: float


def without_rules(darkness: Array, rim: Array, visible: int) -> Array:
    """Subtract printed lines. A stroke across one is darker than it, and so stays whole."""
    pages = darkness, np.ascontiguousarray(darkness.T)
    across, down = map(_straight_lines, pages, (rim, rim.T), (visible, visible), strict=True)
    if not (across or down):
        return darkness
    is_straight = (_drawn(across, pages[0]) | _drawn(down, pages[1]).T) > 0
    others = darkness[(darkness >= visible) & ~is_straight]
    pen = np.percentile(others, 90) if others.size else 0
    rules = next(filter(_is_ruling, (across, down)), [])
    # A margin line may be a little darker than the rules. What is darker still is the pen.
    darkest = 1.5 * np.quantile([line.darkness for line in rules], 0.25) if rules else np.inf
    for lines in (across, down):
        printed = [line for line in lines if line.darkness < _FAINT * pen]
        printed += [
            attrs.evolve(line, darkness=min(line.darkness, darkest))
            for line in lines
            if rules and line.cover >= _MOST
        ]
        left = darkness - np.minimum(_drawn(printed, darkness), darkness)
        # Mend the faint strokes that this has cut, from what is left above and below the cut.
        darkness = np.minimum(darkness, ~_widened(~_widened(left, 5), 5)).T
    return darkness


def without_specks(darkness: Array, rim: Array, pen: int, visible: int) -> Array:
    """The mask of the pen's strokes. ``rim`` is the part of the sheet that is near the table."""
    ink = darkness >= max(_TRAILING_OFF * pen, visible)
    points, near = np.stack(np.nonzero(ink)), max(round(_NEAR * max(ink.shape)), 1)
    strokes = ndimage.label(ink, np.ones((3, 3)))[0][ink]
    inset = np.minimum(points.T, np.subtract(ink.shape, 1) - points.T).min(axis=1)

    def somewhere(holds: Array) -> Array:
        return np.bincount(strokes, holds) > 0

    is_drawn = somewhere(darkness[ink] >= _FIRM * pen) & somewhere(~rim[ink])
    is_grain = np.bincount(strokes, darkness[ink]) < _LEAST_INK
    # Such as the tip of a shadow, or a sliver of table.
    only_peeps_in = somewhere(inset == 0) & ~somewhere(inset > 2 * near)
    points = points[:, (is_drawn & ~is_grain & ~only_peeps_in)[strokes]]
    if not points.size:
        raise InputError("the picture is blank")

    cells = points // near
    occupied = np.zeros(cells.max(axis=1) + 1, np.bool_)
    occupied[tuple(cells)] = True
    groups = ndimage.label(occupied, np.ones((3, 3)))[0][tuple(cells)]
    weights = np.bincount(groups, np.minimum(darkness[tuple(points)] / pen, 1) ** 3)
    main = points[:, weights[groups] >= _SPECK * weights.max()]
    within = (main.min(axis=1) <= points.T) & (main.max(axis=1) >= points.T)
    tidy = np.zeros_like(ink)
    tidy[tuple(points[:, within.all(axis=1)])] = True
    return tidy


def _straight_lines(darkness: Array, rim: Array, visible: int) -> list[_Line]:
    """The nearly level ones, from the top."""
    height, width = darkness.shape
    # Some slack, as a page never lies quite flat.
    is_mark = _widened(darkness, 1) >= visible
    rows, sampled = np.nonzero(is_mark[:, ::_COLUMN_STEP])
    slopes = np.linspace(-_STEEPEST, _STEEPEST, max(width // 4, 1))
    margin, offsets = int(_STEEPEST * width / 2), np.arange(width) - width / 2
    votes = _votes(rows + margin, offsets[sampled * _COLUMN_STEP], slopes, height + 2 * margin)
    peaks, lines = _widened(darkness, 4), []
    for middle in np.flatnonzero(votes.max(axis=0) * _COLUMN_STEP > _LONG * width / 6):
        path = np.rint(middle - margin + slopes[votes[:, middle].argmax()] * offsets).astype(int)
        inside = np.flatnonzero((path >= 0) & (path < height))
        marked = inside[is_mark[path[inside], inside]]
        if len(marked) <= min(_LONG * min(height, width), _MOST * len(inside)):
            continue
        # Strokes that merely fall in a row leave gaps.
        if len(marked) // 2 > _MOST * (marked[3 * len(marked) // 4] - marked[len(marked) // 4]):
            level = np.quantile(peaks[path[marked], marked], 0.35)
            on_sheet = max(int(np.count_nonzero(~rim[path[inside], inside])), len(marked))
            lines.append(_Line((path[inside], inside), int(middle), len(marked) / on_sheet, level))
    return lines


def _is_ruling(lines: list[_Line]) -> bool:
    """Lines that touch count as one thicker line."""
    middles = [line.middle for line in lines if line.cover >= _MOST]
    apart = np.diff(middles, prepend=-np.inf) > 3
    return bool(np.count_nonzero(apart) >= _MANY_RULES)


def _drawn(lines: list[_Line], page: Array) -> Array:
    """A little darker and wider than they are, so that nothing is left of them."""
    drawn = np.zeros_like(page)
    for line in lines:
        drawn[line.pixels] = np.maximum(drawn[line.pixels], min(int(1.25 * line.darkness), 255))
    return _widened(_widened(drawn, 1).T, 1).T


def _widened(plane: Array, rows: int) -> Array:
    """The greatest value within so many rows."""
    wide = plane.copy(order="K")
    for step in range(1, rows + 1):
        np.maximum(wide[step:], plane[:-step], out=wide[step:])
        np.maximum(wide[:-step], plane[step:], out=wide[:-step])
    return wide


@kernel
def _votes(rows: Array, offsets: Array, slopes: Array, height: int) -> Array:
    """Hough's transform: the marks on each line, by its slope and its row in the middle."""
    votes = np.zeros((len(slopes), height), np.int32)
    for index in range(len(slopes)):
        for mark in range(len(rows)):
            middle = rows[mark] - slopes[index] * offsets[mark] + 0.5
            if 0 <= middle < height:
                votes[index, int(middle)] += 1
    return votes

"""The separate instances of the objects in a layout."""

import attrs
import numpy as np

from sketchseek import Array, Layout, kernel

# The share of a photo from which an object counts as present in it.
PRESENT_AREA = 0.005


@attrs.frozen(eq=False)
class Regions:
    """Connected regions, one to a row.

    Attributes
    ----------
    objects : int array, (n,)
        Positions in the vocabulary.
    places : float array, (n, 6)
        The box ``x0, y0, x1, y1`` and the centroid ``x, y``, in 0..1 from the top left.
    areas, peaks : float arrays, (n,)
        The sum of the object's mask as a share of the photo, and its highest value.
    attributes : float array, (n, attributes)
        The share of the region that has each attribute.
    """

    objects: Array
    places: Array
    areas: Array
    peaks: Array
    attributes: Array

    def __len__(self) -> int:
        return len(self.objects)

    @classmethod
    def joined(cls, *parts: Regions) -> Regions:
        columns = zip(*(attrs.astuple(part, recurse=False) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def subset(self, selection: Array) -> Regions:
        return Regions(*(column[selection] for column in attrs.astuple(self, recurse=False)))


def find_regions(
    layout: Layout, thresholds: Array | float = 0.5, min_area: float = PRESENT_AREA
) -> Regions:
    """The 8-connected groups of cells in which an object's mask reaches its threshold."""
    count = len(layout.vocabulary.objects)
    levels = np.full(count, thresholds, np.float32)
    # A read-only array would be compiled for anew.
    masks = np.require(layout.masks, np.float32, ["C", "W"])
    waiting = masks[:count] >= levels[:, None, None]
    # No two regions of an object share a square of 2 × 2 cells.
    most = min(np.count_nonzero(waiting), count * ((masks.shape[1] + 1) // 2) ** 2)
    rows, stack = np.empty((most + 1, 9 + len(masks) - count)), np.empty(masks[0].size, np.int64)
    rows = rows[: _flood(masks, waiting, float(min_area), rows, stack)].copy()
    return Regions(rows[:, 0].astype(int), rows[:, 1:7].copy(), rows[:, 7], rows[:, 8], rows[:, 9:])


@kernel
def _flood(masks: Array, cells: Array, min_area: float, found: Array, stack: Array) -> int:
    """Fill a row of ``found`` for each region of the ``cells``, and count them."""
    objects, size, count = len(cells), masks.shape[1], 0
    for index in range(objects):
        mask, waiting = masks[index], cells[index]
        for seed in range(size * size):
            if not waiting.flat[seed]:
                continue
            row = found[count]
            for column in range(len(row)):
                row[column] = 0
            row[0], row[1], row[2] = index, size, size
            stack[0], height = seed, 1
            waiting.flat[seed] = False
            while height:
                height -= 1
                y, x = divmod(stack[height], size)
                weight = mask[y, x]
                row[1], row[2] = min(row[1], x), min(row[2], y)
                row[3], row[4] = max(row[3], x + 1), max(row[4], y + 1)
                row[5] += weight * (x + 0.5)
                row[6] += weight * (y + 0.5)
                row[7] += weight
                row[8] = max(row[8], weight)
                for attribute in range(len(masks) - objects):
                    row[9 + attribute] += weight * masks[objects + attribute, y, x]
                for near_y in range(max(y - 1, 0), min(y + 2, size)):
                    for near_x in range(max(x - 1, 0), min(x + 2, size)):
                        if waiting[near_y, near_x]:
                            waiting[near_y, near_x] = False
                            stack[height] = near_y * size + near_x
                            height += 1
            total = row[7]
            for column in range(1, len(row)):
                row[column] /= (size if column < 7 else 1) * (total if 4 < column != 8 else 1)
            row[7] = total / size**2
            count += row[7] >= min_area
    return count

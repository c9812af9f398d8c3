"""What the spatial words mean. Generating layouts and verifying photos both use this."""

from sketchseek import Array, Spatial, TextQuery, kernel

# How far apart two centroids must be, as a share of the photo, for one to be left of or above.
GAP = 0.1
_TOUCH = 0.05


def gap_for(query: TextQuery) -> float:
    """How far apart related things must be. A long chain needs shorter steps to fit."""
    return min(GAP, 0.6 / len(query.things))


@kernel
def relation_margin(kind: int, first: Array, second: Array, gap: float) -> float:
    """By how much a relation holds between two ``Regions.places``; negative where it fails."""
    rightward, downward = second[4] - first[4], second[5] - first[5]
    overlap_x = min(first[2], second[2]) - max(first[0], second[0])
    overlap_y = min(first[3], second[3]) - max(first[1], second[1])
    if kind == Spatial.LEFT_OF:
        margin = rightward - gap
    elif kind == Spatial.ABOVE:
        margin = downward - gap
    elif kind == Spatial.ON:  # higher up, centred over it, and reaching down to it
        centred = min(first[4] - second[0], second[2] - first[4])
        margin = min(downward - gap / 10, centred, overlap_y + _TOUCH)
    elif kind == Spatial.UNDER:
        margin = min(-downward - gap, overlap_x)
    else:  # side by side and close
        margin = min(abs(rightward) - gap / 2, overlap_x + 2 * _TOUCH, overlap_y)
    return float(margin)

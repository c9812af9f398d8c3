"""A sketch as lines that the page can show and edit."""

import numpy as np
from scipy import sparse, spatial

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch
from sketchseek.web.limits import MAX_STROKES

# Cells across a traced drawing. Each gives one point, which keeps a filled one under MAX_POINTS.
_CELLS = 200
# Points that are further apart than this many cells are on different lines.
_REACH = 2.5


def lines_of(sketch: Sketch) -> list[list[list[float]]]:
    """Its strokes within -0.5..0.5, or for a bitmap the traced points joined up."""
    return [line.round(4).tolist() for line in sketch.strokes or _joined(sketch.points)]


def _joined(traced: Array) -> list[Array]:
    """The branches of the points' minimum spanning tree."""
    points = _thinned(traced / max(np.ptp(traced.astype(float), axis=0).max(), 1))
    root = len(points)
    near = spatial.KDTree(points)
    gaps = near.sparse_distance_matrix(near, _REACH / _CELLS, output_type="coo_matrix")
    # A root that is far from every point holds the separate lines in one tree.
    graph = sparse.block_array([[gaps, np.ones((root, 1))], [None, np.zeros((1, 1))]])
    tree = sparse.csgraph.minimum_spanning_tree(graph)
    order, parents = sparse.csgraph.depth_first_order(tree, root, directed=False)
    branches = np.split(order[1:], np.flatnonzero(parents[order[2:]] != order[1:-1]) + 1)
    lines = [
        points[branch if parents[branch[0]] == root else [parents[branch[0]], *branch]]
        for branch in branches
    ]
    # Some strokes are left for the user to add.
    return sorted(lines, key=len, reverse=True)[: MAX_STROKES * 9 // 10]


def _thinned(points: Array) -> Array:
    """The mean of the points in each cell."""
    _, cells = np.unique(np.floor(points * _CELLS) @ [1, 4 * _CELLS], return_inverse=True)
    sums = np.column_stack([np.bincount(cells, axis) for axis in points.T])
    return np.asarray(sums / np.bincount(cells)[:, None])

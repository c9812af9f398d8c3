"""Rankings with ties, measured by the expectation over every order of the tied results."""

import numpy as np

from sketchseek import Array


def tie_groups(scores: Array, gains: Array) -> tuple[Array, Array, Array, Array]:
    """Describe the group of equal scores at each rank, from the best.

    Gives the rank where the group starts (from 0), its size, its total gain and the gain before it.
    """
    order = np.argsort(-scores, kind="stable")
    _, starts, sizes = np.unique(-scores[order], return_index=True, return_counts=True)
    totals = np.add.reduceat(gains[order].astype(np.float64), starts)
    start, size, total, before = (
        np.repeat(column, sizes) for column in (starts, sizes, totals, np.cumsum(totals) - totals)
    )
    return start, size, total, before

"""What a metric is computed from."""

import attrs

from sketchseek.data.arrays import Array


@attrs.frozen(eq=False)
class Rankings:
    """How each query scored each candidate, beside the truth.

    In recognition a query is a sketch and the candidates are categories. In retrieval the
    candidates are photos.

    Attributes
    ----------
    scores : float array, (queries, candidates)
        Higher is better. Equal scores are ties.
    relevant : bool array, (queries, candidates)
    weights : float array, (queries,), or None
        How much each query counts, where one row stands for many pixels.
    object_share : float array, (queries, candidates), or None
        The share of the query's objects that each photo holds.
    """

    scores: Array
    relevant: Array
    weights: Array | None = None
    object_share: Array | None = None

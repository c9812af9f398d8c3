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
    scores : float or int16 array, (queries, candidates)
        Higher is better. Equal scores are ties. A large test comes in several batches of queries.
    relevant : bool array, (queries, candidates)
    weights : float array, (queries,), or None
        How much each query counts, where one row stands for many pixels.
    object_share : float array, (queries, candidates), or None
        The share of the query's objects that each photo holds.
    hamming : bool
        Whether the scores are Hamming distances, negated.
    ignored : bool array, (queries, candidates), or None
        Borderline candidates. They are already put last, and are not relevant.
    """

    scores: Array
    relevant: Array
    weights: Array | None = None
    object_share: Array | None = None
    hamming: bool = False
    ignored: Array | None = None


@attrs.frozen(eq=False)
class Truth:
    """Which candidates answer some queries. The attributes are those of :class:`Rankings`."""

    relevant: Array
    ignored: Array | None = None
    object_share: Array | None = None

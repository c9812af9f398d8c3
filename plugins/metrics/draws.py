"""How many hits make the cut, where it falls inside a group of ties."""

import numpy as np
from scipy.special import gammaln

from sketchseek import Array


def chance_of_hits(drawn: Array | int, size: Array, hits: Array, places: Array) -> Array:
    """That a shuffled group's first ``places`` hold ``drawn`` hits: the hypergeometric law."""
    ways = _log_choose(hits, drawn) + _log_choose(size - hits, places - drawn)
    return np.asarray(np.exp(ways - _log_choose(size, places)))


def _log_choose(n: Array, k: Array | int) -> Array:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

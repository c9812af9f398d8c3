"""Paired differences: from a baseline within a run, or between two runs."""

from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from sketchseek.errors import InputError, unknown
from sketchseek.results.measurements import Measurement, PartResults, Run
from sketchseek.results.statistics import holm, margin, p_value


@attrs.frozen
class Comparison:
    """How much better a measurement is than its baseline, on the items that both have.

    Attributes
    ----------
    margin : float
        Half the width of the 95% interval of this one difference.
    p : float
        Of the paired t-test, after Holm's correction for all the comparisons made with it.
    """

    part: str
    measurement: Measurement
    baseline: Measurement
    items: int
    difference: float
    margin: float
    p: float


def against_baseline(part: PartResults) -> list[Comparison]:
    """Each other pipeline against the part's baseline, at the same point of the sweep."""
    others = [found for found in part.measurements if found.pipeline != part.baseline]
    return (
        _tested(_pairs(part.name, others, part.measurements, part.baseline))
        if part.baseline
        else []
    )


def between_runs(earlier: Run, later: Run, baseline: str | None = None) -> list[Comparison]:
    """Each pipeline of the later run against itself, or ``baseline``, in the earlier one."""
    known = {found.pipeline for part in earlier.parts for found in part.measurements}
    if baseline is not None and baseline not in known:
        raise InputError(unknown("baseline", baseline, known))
    are_single = len(earlier.parts) == len(later.parts) == 1
    comparisons = _tested(
        pair
        for new in later.parts
        for old in earlier.parts
        if are_single or old.name == new.name
        for pair in _pairs(new.name, new.measurements, old.measurements, baseline)
    )
    if not comparisons:
        raise InputError(
            "the runs have no pipeline, metric and tested items in common. To compare different "
            "pipelines on the same data, name one of the first run as the baseline."
        )
    return comparisons


def _pairs(
    part: str, ours: Sequence[Measurement], theirs: Sequence[Measurement], baseline: str | None
) -> Iterable[tuple[str, Measurement, Measurement]]:
    for one in ours:
        for other in theirs:
            is_partner = (other.pipeline, other.metric) == (baseline or one.pipeline, one.metric)
            if is_partner and one.shares_settings(other):
                yield part, one, other


def _tested(pairs: Iterable[tuple[str, Measurement, Measurement]]) -> list[Comparison]:
    found = []
    for part, one, other in pairs:
        _, ours, theirs = np.intersect1d(one.items, other.items, return_indices=True)
        gains = one.values[ours] - other.values[theirs]
        if (half := margin(gains)) is not None:
            mean = float(gains.mean())
            found.append(Comparison(part, one, other, len(gains), mean, half, p_value(gains)))
    return [attrs.evolve(c, p=p) for c, p in zip(found, holm([c.p for c in found]), strict=True)]

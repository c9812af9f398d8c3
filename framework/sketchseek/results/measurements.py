"""What an experiment measured, as plain data."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import Any

import attrs

from sketchseek.data.arrays import Array
from sketchseek.errors import ConfigError, unknown
from sketchseek.results.statistics import margin

#: The keys of an experiment that change the test, and not the pipeline.
TEST_KEYS = ("dataset", "protocol", "relevance")


@attrs.frozen(eq=False)
class Measurement:
    """One metric of one pipeline at one point of the sweep.

    Attributes
    ----------
    folds, seeds, chosen : lists
        For each fold of each seed: the metric, the seed, and the tuned settings if there are any.
    items, values : arrays
        The digest of each tested sketch or query, in rising order, and its own result.
    seconds : float
        To fit and test the pipeline on one fold, counting shared and cached stages in full.
    curve : dict
        Where the metric has a curve, its mean x and then its mean y, by name.
    """

    pipeline: str
    axes: Mapping[str, Any]
    metric: str
    folds: Sequence[float]
    seeds: Sequence[int]
    chosen: Sequence[Mapping[str, Any]]
    items: Array
    values: Array
    seconds: float
    bits: int | None
    curve: Mapping[str, Array] = attrs.Factory(dict)

    @property
    def value(self) -> float:
        """The mean over folds."""
        return fmean(self.folds)

    @property
    def margin(self) -> float | None:
        """Half the width of the value's 95% confidence interval."""
        return margin(self.values)

    def shares_settings(self, other: Measurement) -> bool:
        """Whether the two agree on every axis that applies to both."""
        return all(self.axes[a] == other.axes[a] for a in self.axes.keys() & other.axes.keys())

    def setting(self, axis: str) -> str:
        """An axis's value as text; empty where the axis does not apply to this pipeline."""
        value = self.axes.get(axis, "")
        return value if isinstance(value, str) else json.dumps(value)

    @property
    def settings(self) -> str:
        return ", ".join(f"{axis} = {self.setting(axis)}" for axis in self.axes)


@attrs.frozen(eq=False)
class PartResults:
    """One table's worth.

    Attributes
    ----------
    steps : dict
        The names of each pipeline's components.
    pictures, vector_pictures : dict by title
        The bytes of a PNG; and for some of them, those of other formats, by suffix.
    conventions : dict
        For a metric's label, what it does where papers differ.
    """

    name: str
    description: str
    axes: Sequence[str]
    best_only: bool
    baseline: str | None
    steps: Mapping[str, Mapping[str, str]]
    measurements: Sequence[Measurement]
    notes: Sequence[str]
    pictures: Mapping[str, Array]
    vector_pictures: Mapping[str, Mapping[str, Array]] = attrs.Factory(dict)
    conventions: Mapping[str, str] = attrs.Factory(dict)

    def for_display(self) -> PartResults:
        """With K as the last axis, where all metrics are ``name@K`` for three or more K."""
        labels = [found.metric.partition("@") for found in self.measurements]
        cutoffs = {cutoff for _, _, cutoff in labels}
        if len(cutoffs) < 3 or not all(cutoff.isdecimal() for cutoff in cutoffs):
            return self
        measurements = [
            attrs.evolve(found, metric=f"{name}@K", axes={**found.axes, "K": int(cutoff)})
            for found, (name, _, cutoff) in zip(self.measurements, labels, strict=True)
        ]
        return attrs.evolve(self, axes=[*self.axes, "K"], measurements=measurements)

    def convention_notes(self, metrics: Collection[str] | None = None) -> list[str]:
        """A sentence for each convention of these metrics, or of all."""
        sharing = defaultdict(list)
        for label, convention in self.conventions.items():
            if metrics is None or label in metrics or f"{label.partition('@')[0]}@K" in metrics:
                sharing[convention].append(label)
        return [f"{', '.join(labels)}: {text}." for text, labels in sharing.items() if text]


@attrs.frozen
class StageRecord:
    """What a stage took, now or when it was cached. ``memory`` is its process's peak in bytes."""

    kind: str
    label: str
    seconds: float
    memory: int
    cached: bool


@attrs.frozen(eq=False, repr=False)
class Run:
    """All that a run measured, and how it was made.

    Attributes
    ----------
    references : str
        BibTeX for the data, methods and metrics.
    exports : dict by file name
        Large text files, deflated, that go to the output folder and not into ``run.zip``.
    """

    name: str
    description: str
    parts: Sequence[PartResults]
    stages: Sequence[StageRecord]
    failures: Sequence[str]
    notes: Sequence[str]
    provenance: Mapping[str, Any]
    seconds: float
    references: str = ""
    exports: Mapping[str, Array] = attrs.Factory(dict)

    def rows(self, *, by_fold: bool = False) -> list[dict[str, Any]]:
        """The long form of ``results.csv`` or ``folds.csv``, ready for ``pandas.DataFrame``."""
        rows = []
        for row, found in self._named():
            if not by_fold:
                value, half = found.value, found.margin
                low, high = (None, None) if half is None else (value - half, value + half)
                rows.append(row | {"value": value, "low": low, "high": high})
                continue
            folds: Counter[int] = Counter()
            for place, (seed, value) in enumerate(zip(found.seeds, found.folds, strict=True)):
                folds[seed] += 1
                chosen = {"chosen": found.chosen[place]} if found.chosen else {}
                rows.append(row | {"seed": seed, "fold": folds[seed], "value": value} | chosen)
        return rows

    def curve_rows(self) -> list[dict[str, Any]]:
        """The long form of ``curves.csv``: a row for each point of each metric that has a curve."""
        return [
            row | {"point": number} | dict(zip(found.curve, map(float, point), strict=True))
            for row, found in self._named()
            for number, point in enumerate(zip(*found.curve.values(), strict=True))
            if not any(map(math.isnan, point))
        ]

    def _named(self) -> list[tuple[dict[str, Any], Measurement]]:
        axes = dict.fromkeys(axis for part in self.parts for axis in part.axes)
        return [
            (
                {
                    **({"part": part.name} if len(self.parts) > 1 else {}),
                    "pipeline": found.pipeline,
                    **{axis: found.axes.get(axis) for axis in axes},
                    "metric": found.metric,
                },
                found,
            )
            for part in self.parts
            for found in part.measurements
        ]

    def measurement(
        self, pipeline: str, metric: str, where: Mapping[str, Any] | None = None
    ) -> Measurement:
        """``where`` picks among the parts and the sweep, as in ``{"classifier.C": 10}``."""
        named = self._named()
        for column, wanted in {"pipeline": pipeline, "metric": metric, **(where or {})}.items():
            present = {str(row.get(column)) for row, _ in named}
            named = [pair for pair in named if pair[0].get(column) == wanted]
            if not named:
                raise ConfigError(unknown(column, wanted, present))
        if len(named) > 1:
            open_axes = [key for key, value in named[0][0].items() if value != named[1][0][key]]
            raise ConfigError(f"{len(named)} results match; say which with `where`: {open_axes}")
        return named[0][1]

    def value(self, pipeline: str, metric: str, where: Mapping[str, Any] | None = None) -> float:
        """One figure, picked as by :meth:`measurement`."""
        return self.measurement(pipeline, metric, where).value

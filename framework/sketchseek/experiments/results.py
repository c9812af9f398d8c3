"""What an experiment measured."""

import json
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import attrs

from sketchseek.errors import ConfigError, unknown
from sketchseek.experiments.plan import Part, Plan


@attrs.frozen
class Measurement:
    """One metric of one pipeline at one point of the sweep."""

    pipeline: str
    axes: Mapping[str, Any]
    metric: str
    folds: tuple[float, ...]

    @property
    def value(self) -> float:
        """The mean over folds."""
        return fmean(self.folds)

    def setting(self, axis: str) -> str:
        """An axis's value as text; empty where the axis does not apply to this pipeline."""
        value = self.axes.get(axis, "")
        return value if isinstance(value, str) else json.dumps(value)


@attrs.frozen
class PartResults:
    part: Part
    measurements: Sequence[Measurement]
    notes: Sequence[str]
    pictures: Mapping[str, bytes]

    def for_display(self) -> "PartResults":
        """With K as the last axis, where all metrics are ``name@K`` for three or more K."""
        labels = [found.metric.partition("@") for found in self.measurements]
        cutoffs = {cutoff for _, _, cutoff in labels}
        if len(cutoffs) < 3 or not all(cutoff.isdecimal() for cutoff in cutoffs):
            return self
        measurements = [
            attrs.evolve(found, metric=f"{name}@K", axes={**found.axes, "K": int(cutoff)})
            for found, (name, _, cutoff) in zip(self.measurements, labels, strict=True)
        ]
        part = attrs.evolve(self.part, axes=[*self.part.axes, "K"])
        return attrs.evolve(self, part=part, measurements=measurements)


@attrs.frozen(repr=False)
class Results:
    """The outcome of ``sketchseek.run``."""

    plan: Plan
    parts: Sequence[PartResults]
    seconds: float

    def rows(self, *, by_fold: bool = False) -> list[dict[str, Any]]:
        """The long form of ``results.csv``, ready for ``pandas.DataFrame``."""
        axes = dict.fromkeys(axis for part in self.plan.parts for axis in part.axes)
        rows = []
        for outcome in self.parts:
            for found in outcome.measurements:
                row = {
                    **({"part": outcome.part.name} if len(self.parts) > 1 else {}),
                    "pipeline": found.pipeline,
                    **{axis: found.axes.get(axis) for axis in axes},
                    "metric": found.metric,
                }
                if by_fold:
                    rows += [row | {"fold": n, "value": v} for n, v in enumerate(found.folds, 1)]
                else:
                    rows.append(row | {"value": found.value})
        return rows

    def value(self, pipeline: str, metric: str, where: Mapping[str, Any] | None = None) -> float:
        """One figure. ``where`` picks among the sweep, as in ``{"classifier.C": 10}``."""
        rows = self.rows()
        for column, wanted in {"pipeline": pipeline, "metric": metric, **(where or {})}.items():
            present = {str(row.get(column)) for row in rows}
            rows = [row for row in rows if row.get(column) == wanted]
            if not rows:
                raise ConfigError(unknown(column, wanted, present))
        if len(rows) > 1:
            open_axes = [key for key in rows[0] if rows[0][key] != rows[1][key] and key != "value"]
            raise ConfigError(f"{len(rows)} results match; say which with `where`: {open_axes}")
        return float(rows[0]["value"])

    def __repr__(self) -> str:
        return f"<Results of {self.plan.name!r}: {len(self.rows())} rows>"

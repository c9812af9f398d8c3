"""Lay a plan out as attempts: each cell under each seed, on each split of its data."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from sketchseek.config.specs import ComponentSpec
from sketchseek.data.arrays import Array
from sketchseek.errors import PluginError
from sketchseek.experiments.cells import Cell, Data, Judged, Split, Task
from sketchseek.experiments.plan import Part, Plan
from sketchseek.stages.executor import Executor
from sketchseek.stages.stage import Outcome, Stage


@attrs.frozen(eq=False)
class Measuring:
    """The stage that measures a trial, and the trial's group."""

    stage: Stage
    group: str


@attrs.frozen(eq=False)
class Attempt:
    """``cell`` is the row of the results, and ``tried`` that with its seed and tuned settings."""

    part: Part
    cell: Cell
    tried: Cell
    data: Data
    split: Split
    seed: int

    def measuring(self) -> Measuring | None:
        return self._measuring(self.tried, self.split, self.part.metrics)

    def tuning(self) -> list[list[Measuring]]:
        """For each candidate, its first metric on each split of the training data."""
        if not self.tried.candidates:
            return []
        inner = self.cell.task.splits_for(self.tried, self.data, self.split)
        return [
            [found for s in inner if (found := self._measuring(cell, s, self.part.metrics[:1]))]
            for cell in self.tried.candidates
        ]

    def _measuring(
        self, cell: Cell, split: Split, metrics: Sequence[ComponentSpec]
    ) -> Measuring | None:
        trial = cell.task.trial(cell, self.data, split)
        if trial is None:
            return None
        measure, label = partial(_measure, metrics), trial.judged.label
        return Measuring(Stage.of("metrics", label, measure, [trial.judged], metrics), trial.group)


def survey(task: Task, dataset: ComponentSpec, executor: Executor) -> Data:
    """Reads the data, unless its files are known and unchanged."""
    stored = getattr(dataset.create(), "sources", lambda: None)() is not None
    data = task.loading(dataset, stored)
    [outcome] = executor.run([Stage.of("survey", data.label, task.survey, [data], stored=stored)])
    if outcome.error:
        raise PluginError(outcome.error)
    return Data(data, outcome.value)


def attempts_of(plan: Plan, executor: Executor) -> Iterator[Attempt]:
    """All data is surveyed first, so that a missing set stops the run before the long work."""
    wanted = dict.fromkeys((cell.task, cell.dataset) for part in plan.parts for cell in part.cells)
    surveyed = {key: survey(*key, executor) for key in wanted}
    for part in plan.parts:
        for cell in part.cells:
            data = surveyed[cell.task, cell.dataset]
            for seed in part.seeds:
                tried = cell.reseeded(seed)
                for split in cell.task.splits_for(tried, data):
                    yield Attempt(part, cell, tried, data, split, seed)


def run_grouped(executor: Executor, wanted: Sequence[Measuring], label: str) -> dict[str, Outcome]:
    """Outcomes by key."""
    order = {group: place for place, group in enumerate(dict.fromkeys(m.group for m in wanted))}
    stages = [measuring.stage for measuring in sorted(wanted, key=lambda m: order[m.group])]
    outcomes = executor.run(stages, label if stages else None)
    return {stage.key: outcome for stage, outcome in zip(stages, outcomes, strict=True)}


def _measure(metrics: Sequence[ComponentSpec], judged: Judged | None) -> list[dict[str, Any]]:
    """For each metric that counts any query: its mean, and each counted query's own value."""
    if judged is None:
        return []
    made = [spec.create() for spec in metrics]
    found: list[list[Array]] = [[] for _ in made]
    shares = []
    for rankings in judged.batches():
        for metric, own in zip(made, found, strict=True):
            own.append(values := np.asarray(metric.per_query(rankings), np.float64))
            if values.shape != (len(rankings.scores),) or np.isinf(values).any():
                raise PluginError(f"{metric!r} must give one number, or NaN, for each query")
        ignored = 0 if rankings.ignored is None else rankings.ignored.sum(axis=1)
        hits = np.array(list(map(np.count_nonzero, rankings.relevant)))
        shares.append(hits / np.maximum(rankings.relevant.shape[1] - ignored, 1))
    measured, note = [], _note(judged, np.concatenate(shares))
    for metric, own in zip(made, found, strict=True):
        values = np.concatenate(own)
        if (counted := ~np.isnan(values)).any():
            values = values if judged.refused is None else np.where(judged.refused, 0, values)
            weights = None if rankings.weights is None else rankings.weights[counted]
            items = np.zeros(0, np.uint64) if judged.items is None else judged.items[counted]
            mean = float(np.average(values[counted], weights=weights))
            row = {"metric": metric.label, "mean": mean, "note": note}
            measured.append(row | {"items": items, "values": values[counted][: len(items)]})
    return measured


def _note(judged: Judged, shares: Array) -> str:
    """Chance is the share of candidates that are relevant, which a random order would score."""
    answerable, refused = shares[shares > 0], 0 if judged.refused is None else judged.refused.sum()
    note = f"{judged.rule}. Chance is {answerable.mean() if len(answerable) else 0:.3f}"
    if len(answerable) < len(shares):
        note += f". {len(shares) - len(answerable):,} of {len(shares):,} have nothing relevant"
    return note + f". {refused:,} were refused, and score 0" * bool(refused)

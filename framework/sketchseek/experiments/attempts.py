"""Lay a plan out as attempts: each cell under each seed, on each split of its data."""

from collections.abc import Iterator, Sequence
from functools import partial

import attrs

from sketchseek.components.base import Component
from sketchseek.config.specs import ComponentSpec
from sketchseek.errors import PluginError
from sketchseek.experiments.cells import Cell, Data, Split, Task
from sketchseek.experiments.measuring import measure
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
        measured, label = partial(measure, metrics), trial.judged.label
        return Measuring(Stage.of("metrics", label, measured, [trial.judged], metrics), trial.group)


def survey(task: Task, dataset: ComponentSpec, executor: Executor) -> Data:
    """Reads the data, unless its files are known and unchanged."""
    reader = dataset.create()
    stored = isinstance(reader, Component) and reader.sources() is not None
    data = task.loading(dataset, stored)
    [outcome] = executor.run([Stage.of("survey", data.label, task.survey, [data], stored=stored)])
    if outcome.error:
        raise PluginError(outcome.error)
    return Data(data, outcome.value)


def attempts_of(plan: Plan, executor: Executor) -> Iterator[Attempt]:
    """All data is surveyed first, so that a missing set stops the run before the long work."""
    cells = [cell for part in plan.parts for cell in part.cells]
    wanted = dict.fromkeys((c.task, own) for c in cells for own in (c.dataset, c.training) if own)
    surveyed = {key: survey(*key, executor) for key in wanted}
    for part in plan.parts:
        for cell in part.cells:
            data = surveyed[cell.task, cell.dataset]
            if cell.training:
                data = attrs.evolve(data, training=surveyed[cell.task, cell.training])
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

"""Carry out a plan."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sketchseek.config.specs import ComponentSpec
from sketchseek.data.rankings import Rankings
from sketchseek.errors import InputError
from sketchseek.experiments.cells import Cell, Task, Trial
from sketchseek.experiments.plan import Part, Plan
from sketchseek.experiments.results import Measurement, PartResults, Results


def load_data(dataset: ComponentSpec, task: Task) -> Any:
    data = dataset.create().load()
    if not isinstance(data, task.data):
        raise InputError(
            f"the data set {dataset.params.get('path', dataset.name)} is a {type(data).__name__}, "
            f"and a {task.model.task} pipeline needs a {task.data.__name__}"
        )
    return data


def _measure(rankings: Rankings, metrics: Sequence[ComponentSpec]) -> Iterator[tuple[str, float]]:
    for spec in metrics:
        metric = spec.create()
        per_query = np.asarray(metric.per_query(rankings), np.float64)
        counted = ~np.isnan(per_query)
        if counted.any():
            weights = None if rankings.weights is None else rankings.weights[counted]
            yield metric.label, float(np.average(per_query[counted], weights=weights))


def execute(plan: Plan) -> Results:
    """Load each data set once, and evaluate all its cells together, whichever part they are in."""
    started = time.perf_counter()
    part_of = {cell: part for part in plan.parts for cell in part.cells}
    groups: defaultdict[tuple[ComponentSpec, Task], list[Cell]] = defaultdict(list)
    for cell in part_of:
        groups[cell.dataset, cell.task].append(cell)
    # All are loaded first, so that a missing one stops the run before the long work.
    loaded = {key: load_data(*key) for key in groups}

    values: defaultdict[Cell, defaultdict[str, list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    notes: dict[Cell, str] = {}
    pictures: defaultdict[Part, dict[str, Callable[[], bytes]]] = defaultdict(dict)
    for (dataset, task), cells in groups.items():
        data = loaded.pop((dataset, task))
        for outcome in task.evaluate(cells, data):
            part = part_of[outcome.cell]
            if isinstance(outcome, Trial):
                notes[outcome.cell] = f"{data.description}; {outcome.note}"
                for label, value in _measure(outcome.rankings, part.metrics):
                    values[outcome.cell][label].append(value)
            elif outcome.name in part.pictures:  # the last cell to offer one is drawn
                pictures[part][outcome.name] = outcome.draw

    parts = [
        PartResults(
            part,
            [
                Measurement(cell.pipeline.name, cell.axes, metric, tuple(folds))
                for cell in part.cells
                for metric, folds in values[cell].items()
            ],
            list(dict.fromkeys(notes[cell] for cell in part.cells if cell in notes)),
            {name: draw() for name, draw in pictures[part].items()},
        )
        for part in plan.parts
    ]
    return Results(plan, parts, time.perf_counter() - started)

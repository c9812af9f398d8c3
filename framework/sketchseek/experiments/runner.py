"""Carry out a plan."""

import time
from collections import defaultdict
from typing import Any

import numpy as np

from sketchseek.config.specs import ComponentSpec
from sketchseek.errors import InputError
from sketchseek.experiments.cells import Cell, Task
from sketchseek.experiments.plan import Plan
from sketchseek.experiments.results import Measurement, PartResults, Results


def load_data(dataset: ComponentSpec, task: Task) -> Any:
    data = dataset.create().load()
    if not isinstance(data, task.data):
        raise InputError(
            f"the data set {dataset.params.get('path', dataset.name)} is a {type(data).__name__}, "
            f"and a {task.model.task} pipeline needs a {task.data.__name__}"
        )
    return data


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
    for (dataset, task), cells in groups.items():
        data = loaded.pop((dataset, task))
        for trial in task.evaluate(cells, data):
            notes[trial.cell] = f"{data.description}; {trial.note}"
            for spec in part_of[trial.cell].metrics:
                metric = spec.create()
                per_query = np.asarray(metric.per_query(trial.rankings), np.float64)
                if not np.isnan(per_query).all():
                    values[trial.cell][metric.label].append(float(np.nanmean(per_query)))

    parts = [
        PartResults(
            part,
            [
                Measurement(cell.pipeline.name, cell.axes, metric, tuple(folds))
                for cell in part.cells
                for metric, folds in values[cell].items()
            ],
            list(dict.fromkeys(notes[cell] for cell in part.cells if cell in notes)),
        )
        for part in plan.parts
    ]
    return Results(plan, parts, time.perf_counter() - started)

"""Lay results out as tables, for the terminal and the report alike."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import stdev

import attrs

from sketchseek.experiments.results import Measurement, PartResults

_MAX_STEP_COLUMNS = 3


@attrs.frozen
class Table:
    """Text cells. The first ``labels`` columns name a row, and the rest hold figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int


def headline_tables(results: PartResults) -> list[Table]:
    """What the terminal shows."""
    if not results.measurements:
        return [Table("nothing was measured: no pipeline takes these queries", ["pipeline"], [], 1)]
    return [_best(results)] if results.part.best_only else full_tables(results)


def full_tables(results: PartResults) -> list[Table]:
    """Metrics side by side; or with a sweep, a table for each metric with the last axis across."""
    if not results.part.axes:
        return [_by_metric(results)]
    metrics = dict.fromkeys(found.metric for found in results.measurements)
    return [_across_last_axis(results, metric) for metric in metrics]


def _figure(found: Measurement | None, spread: bool = False) -> str:
    if found is None:
        return "-"
    deviation = f" ± {stdev(found.folds):.3f}" if spread and len(found.folds) > 1 else ""
    return f"{found.value:.3f}{deviation}"


def _by_metric(results: PartResults) -> Table:
    pipelines = {cell.pipeline.name: cell.pipeline.steps for cell in results.part.cells}
    names = {
        step: [(steps[step].name or "") if step in steps else "-" for steps in pipelines.values()]
        for step in results.part.cells[0].task.model.slots
    }
    differing = [step for step, used in names.items() if len(set(used)) > 1]
    differing = differing if len(differing) <= _MAX_STEP_COLUMNS else []
    found = {(m.pipeline, m.metric): m for m in results.measurements}
    metrics = dict.fromkeys(metric for _, metric in found)
    rows = [
        [
            name,
            *(names[step][index] for step in differing),
            *(_figure(found.get((name, metric)), spread=True) for metric in metrics),
        ]
        for index, name in enumerate(pipelines)
    ]
    return Table("", ["pipeline", *differing, *metrics], rows, 1 + len(differing))


def _across_last_axis(results: PartResults, metric: str) -> Table:
    *down, across = results.part.axes
    grid: defaultdict[tuple[str, ...], dict[str, Measurement]] = defaultdict(dict)
    for found in results.measurements:
        if found.metric == metric:
            grid[found.pipeline, *map(found.setting, down)][found.setting(across)] = found
    columns = list(dict.fromkeys(column for row in grid.values() for column in row))
    rows = [[*labels, *(_figure(row.get(c)) for c in columns)] for labels, row in grid.items()]
    header = ["pipeline", *down, *(column or "any" for column in columns)]
    return Table(f"{metric} by {across}", header, rows, 1 + len(down))


def _best(results: PartResults) -> Table:
    metric, axes = results.measurements[0].metric, results.part.axes
    best: dict[str, Measurement] = {}
    for found in results.measurements:
        if found.metric == metric and found.value > best.setdefault(found.pipeline, found).value:
            best[found.pipeline] = found
    rows = [[name, *map(m.setting, axes), _figure(m, spread=True)] for name, m in best.items()]
    return Table(
        "the best settings of each pipeline", ["pipeline", *axes, metric], rows, 1 + len(axes)
    )

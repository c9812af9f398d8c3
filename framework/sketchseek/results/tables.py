"""Lay results out as tables, for the terminal and the report alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs

from sketchseek.results.comparisons import Comparison, against_baseline
from sketchseek.results.measurements import Measurement, PartResults, Run, StageRecord

_MAX_STEP_COLUMNS = _NARROW_COLUMNS = 3


@attrs.frozen
class Table:
    """Text cells. The first ``labels`` columns name a row, and the rest hold figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int


def headline_tables(results: PartResults, narrow: bool = False) -> list[Table]:
    """For a ``narrow`` terminal, a sweep of many columns goes without its intervals."""
    if not results.measurements:
        return [Table("nothing was measured", ["pipeline"], [], 1)]
    return [_best(results)] if results.best_only else full_tables(results, narrow)


def full_tables(results: PartResults, narrow: bool = False) -> list[Table]:
    """Metrics side by side; or with a sweep, a table for each metric with the last axis across."""
    if not results.axes:
        return [_by_metric(results)]
    metrics = dict.fromkeys(found.metric for found in results.measurements)
    return [_across_last_axis(results, metric, narrow) for metric in metrics]


def _figure(found: Measurement | None, spread: bool = False) -> str:
    if found is None:
        return "-"
    margin = found.margin if spread else None
    return f"{found.value:.3f}" + ("" if margin is None else f" ± {margin:.3f}")


def _by_metric(results: PartResults) -> Table:
    pipelines = results.steps
    names = {
        step: [steps.get(step, "-") for steps in pipelines.values()]
        for own in pipelines.values()
        for step in own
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


def _across_last_axis(results: PartResults, metric: str, narrow: bool) -> Table:
    *down, across = results.axes
    grid: defaultdict[tuple[str, ...], dict[str, Measurement]] = defaultdict(dict)
    for found in results.measurements:
        if found.metric == metric:
            grid[found.pipeline, *map(found.setting, down)][found.setting(across)] = found
    columns = list(dict.fromkeys(column for row in grid.values() for column in row))
    spread = not narrow or len(columns) <= _NARROW_COLUMNS
    rows = [[*key, *(_figure(row.get(c), spread) for c in columns)] for key, row in grid.items()]
    header = ["pipeline", *down, *(column or "any" for column in columns)]
    return Table(f"{metric} by {across}", header, rows, 1 + len(down))


def _best(results: PartResults) -> Table:
    metric, axes = results.measurements[0].metric, results.axes
    best: dict[str, Measurement] = {}
    for found in results.measurements:
        if found.metric == metric and found.value > best.setdefault(found.pipeline, found).value:
            best[found.pipeline] = found
    rows = [[name, *map(m.setting, axes), _figure(m, spread=True)] for name, m in best.items()]
    return Table(
        "the best settings of each pipeline", ["pipeline", *axes, metric], rows, 1 + len(axes)
    )


def tuning_tables(results: PartResults) -> list[Table]:
    """The settings that each fold chose, where there was tuning."""
    rows = {
        (found.pipeline, found.settings): [
            "; ".join(f"{axis} = {value}" for axis, value in chosen.items())
            for chosen in found.chosen
        ]
        for found in results.measurements
    }
    counted = [
        [", ".join(filter(None, name)), chosen, f"{count} of {len(choices)}"]
        for name, choices in rows.items()
        for chosen, count in Counter(choices).most_common()
    ]
    title = "settings chosen inside the training data"
    return [Table(title, ["pipeline", "chosen", "folds"], counted, 2)] if counted else []


def baseline_tables(results: PartResults) -> list[Table]:
    return [comparison_table(found) for found in [against_baseline(results)] if found]


def comparison_table(comparisons: Sequence[Comparison]) -> Table:
    labels = {
        "part": [c.part for c in comparisons],
        "pipeline": [c.measurement.pipeline for c in comparisons],
        "settings": [c.measurement.settings or c.baseline.settings for c in comparisons],
        "metric": [c.measurement.metric for c in comparisons],
    }
    shown = {k: v for k, v in labels.items() if len(set(v)) > 1 or k in ("pipeline", "metric")}
    rows = [
        [
            *names,
            f"{c.difference:+.3f} ± {c.margin:.3f}",
            "< 0.001" if c.p < 0.001 else f"{c.p:.3f}",
            f"{c.items:,}",
        ]
        for c, *names in zip(comparisons, *shown.values(), strict=True)
    ]
    baselines = {c.baseline.pipeline for c in comparisons}
    against = min(baselines) if len(baselines) == 1 else "the earlier run"
    title = f"against {against} (paired t-tests, with Holm's correction)"
    return Table(title, [*shown, "difference", "p", "items"], rows, len(shown))


def titled_tables(results: Run) -> list[Table]:
    """Every table, each with a title that names its part."""
    return [
        attrs.evolve(table, title=": ".join(filter(None, (part.name, table.title))))
        for part in map(PartResults.for_display, results.parts)
        for table in (*headline_tables(part), *tuning_tables(part), *baseline_tables(part))
    ]


def stage_table(results: Run) -> Table:
    kinds: defaultdict[str, list[StageRecord]] = defaultdict(list)
    for stage in results.stages:
        kinds[stage.kind].append(stage)
    rows = [
        [
            kind,
            str(len(stages)),
            str(sum(stage.cached for stage in stages)),
            f"{sum(stage.seconds for stage in stages):,.1f}",
            f"{max(stage.memory for stage in stages) / 1e6:,.0f}",
        ]
        for kind, stages in kinds.items()
    ]
    header = ["stage", "count", "cached", "seconds", "peak MB"]
    return Table("time and memory, when each stage ran", header, rows, 1)

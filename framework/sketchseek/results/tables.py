"""Lay results out as tables, for the terminal and the report alike."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import attrs

from sketchseek.results.comparisons import Comparison, against_baseline
from sketchseek.results.measurements import Measurement, PartResults, Run, StageRecord
from sketchseek.results.table import Score
from sketchseek.results.table import Table as Table

_MAX_STEP_COLUMNS = _NARROW_COLUMNS = 3
_LEVEL = 0.05


class _Scores:
    """Sets each measurement of a part beside its rivals and its baseline."""

    def __init__(self, part: PartResults) -> None:
        self.part = part
        self.verdicts: defaultdict[Measurement, set[str]] = defaultdict(set)
        for c in against_baseline(part):
            arrow = "↑" if c.difference > 0 else "↓"
            self.verdicts[c.measurement].add(arrow if c.p < _LEVEL else "")

    def of(
        self, found: Measurement | None, rivals: Iterable[Measurement], spread: bool = True
    ) -> Score:
        if found is None:
            return Score("-")
        margin = found.margin if spread else None
        score = Score(f"{found.value:.3f}" + ("" if margin is None else f" ± {margin:.3f}"))
        others = [round(m.value, 3) for m in rivals if m.pipeline != found.pipeline]
        score.best = bool(others) and round(found.value, 3) >= max(others)
        verdicts = self.verdicts.get(found, set())
        score.mark = min(verdicts) if len(verdicts) == 1 else ""
        return score

    def table(
        self,
        title: str,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        labels: int,
        metrics: Collection[str],
    ) -> Table:
        notes = self.part.convention_notes(metrics)
        scores = [cell for row in rows for cell in row if isinstance(cell, Score)]
        if any(score.best for score in scores):
            notes.append("The best pipeline is in bold.")
        if self.verdicts:
            notes.append(
                f"↑ and ↓: significantly above or below {self.part.baseline} (paired t-test with "
                f"Holm's correction, p < {_LEVEL})."
            )
        return Table(title, header, rows, labels, notes)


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
    scores = _Scores(results)
    return [_across_last_axis(scores, metric, narrow) for metric in metrics]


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
    metrics = {metric: [m for m in found.values() if m.metric == metric] for _, metric in found}
    scores = _Scores(results)
    rows = [
        [
            name,
            *(names[step][index] for step in differing),
            *(scores.of(found.get((name, metric)), rivals) for metric, rivals in metrics.items()),
        ]
        for index, name in enumerate(pipelines)
    ]
    return scores.table("", ["pipeline", *differing, *metrics], rows, 1 + len(differing), metrics)


def _across_last_axis(scores: _Scores, metric: str, narrow: bool) -> Table:
    *down, across = scores.part.axes
    grid: defaultdict[tuple[str, ...], dict[str, Measurement]] = defaultdict(dict)
    for found in scores.part.measurements:
        if found.metric == metric:
            grid[found.pipeline, *map(found.setting, down)][found.setting(across)] = found
    columns = list(dict.fromkeys(column for row in grid.values() for column in row if column))
    spread = not narrow or len(columns) <= _NARROW_COLUMNS

    def cell(row: dict[str, Measurement], column: str) -> Score:
        if (found := row.get(column, row.get(""))) is None:
            return Score("-")
        # A row that the axis does not apply to, such as exact search, is a reference and no rival.
        beside = [] if "" in row else [other[column] for other in grid.values() if column in other]
        score = scores.of(found, filter(found.shares_settings, beside), spread)
        score.spans = "" in row
        return score

    rows = [[*key, *(cell(row, c) for c in columns or [""])] for key, row in grid.items()]
    settings = list(dict.fromkeys(key[1:] for key in grid))
    rows.sort(key=lambda row: settings.index(tuple(row[1 : 1 + len(down)])))  # rivals together
    header = ["pipeline", *down, *(columns or ["any"])]
    return scores.table(f"{metric} by {across}", header, rows, 1 + len(down), [metric])


def _best(results: PartResults) -> Table:
    metric, axes = results.measurements[0].metric, results.axes
    best: dict[str, Measurement] = {}
    for found in results.measurements:
        if found.metric == metric and found.value > best.setdefault(found.pipeline, found).value:
            best[found.pipeline] = found
    # No marks: the baseline's row has other settings than those at which the others were tested.
    scores = _Scores(attrs.evolve(results, baseline=None))
    rows = [[name, *map(m.setting, axes), scores.of(m, best.values())] for name, m in best.items()]
    title = "the best settings of each pipeline"
    return scores.table(title, ["pipeline", *axes, metric], rows, 1 + len(axes), [metric])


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
    """Every table, each able to stand alone: it names its part, and figures name their data."""
    tables = []
    for part in map(PartResults.for_display, results.parts):
        data = [f"{note}." for note in part.notes]
        own = [attrs.evolve(t, notes=[*data, *t.notes]) for t in headline_tables(part)]
        for table in (*own, *tuning_tables(part), *baseline_tables(part)):
            title = ": ".join(filter(None, (part.name, table.title)))
            tables.append(attrs.evolve(table, title=title))
    return tables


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

"""Carry out a plan: tune, measure, then draw."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import attrs
import numpy as np

from sketchseek.components.base import Component
from sketchseek.experiments.attempts import Attempt, attempts_of, run_grouped
from sketchseek.experiments.cells import Cell
from sketchseek.experiments.measuring import mean_curve
from sketchseek.experiments.plan import Part, Plan
from sketchseek.experiments.provenance import provenance
from sketchseek.experiments.trec import trec_exports
from sketchseek.results.measurements import Measurement, PartResults, StageRecord
from sketchseek.results.records import Results
from sketchseek.stages.executor import Executor
from sketchseek.stages.stage import Outcome, Stage, walk

# Stages that are not a pipeline's own work, and so do not count towards its time.
_OVERHEAD = ("data", "survey", "part", "examples", "truth", "metrics")


@attrs.frozen
class Work:
    """Stages of one kind and purpose: how many a run rests on, and how many it would compute."""

    kind: str
    label: str
    stages: int
    to_run: int


def list_work(plan: Plan, executor: Executor) -> list[Work]:
    """Where settings are tuned, the last fits depend on the tuning and are not listed."""
    wanted: list[Stage] = []
    for attempt in attempts_of(plan, executor):
        tuning = [measuring for some in attempt.tuning() for measuring in some]
        wanted += [m.stage for m in tuning or filter(None, [attempt.measuring()])]
    pending = {stage.key for stage in executor.pending(wanted)}
    stored = [stage for stage in walk(wanted, lambda _: False) if stage.stored]
    to_run = Counter((stage.kind, stage.label) for stage in stored if stage.key in pending)
    counts = Counter((stage.kind, stage.label) for stage in stored)
    return [Work(*name, count, to_run[name]) for name, count in counts.items()]


def execute(plan: Plan, executor: Executor) -> Results:
    started = time.perf_counter()
    attempts = list(attempts_of(plan, executor))
    failures: list[str] = []
    tuned, costs = _tuned(attempts, executor, failures)
    planned = {attempt: found for attempt in tuned if (found := attempt.measuring())}
    outcomes = run_grouped(executor, list(planned.values()), f"Running {plan.name}")
    by_cell: defaultdict[Cell, dict[Attempt, Outcome]] = defaultdict(dict)
    for attempt, measuring in planned.items():
        by_cell[attempt.cell][attempt] = outcomes[measuring.stage.key]
        costs |= outcomes[measuring.stage.key].costs
    for cell, own in list(by_cell.items()):
        if errors := [outcome.error for outcome in own.values() if outcome.error]:
            failures.append(f"{cell}: {errors[0]}")
            del by_cell[cell]
    parts = [_part_results(part, by_cell, executor, failures) for part in plan.parts]
    exports: dict[str, Any] = {}
    for part in plan.parts:
        tried = [attempt for cell in part.cells for attempt in by_cell.get(cell, ())]
        exports |= trec_exports(part, tried, executor, failures)
    stages = [
        StageRecord(c.kind, c.label, c.seconds, c.memory, key not in executor.computed)
        for key, c in costs.items()
    ]
    return Results(
        plan.name,
        plan.description,
        parts,
        [stage for stage in stages if stage.kind not in ("part", "states")],
        list(dict.fromkeys(failures)),
        executor.notes,
        provenance(plan, attempts),
        time.perf_counter() - started,
        _references(plan),
        exports,
    )


def _references(plan: Plan) -> str:
    """Each BibTeX entry that a component declares, once."""
    entries: dict[str, str] = {}
    for spec in plan.components():
        declared = spec.cls.citation if issubclass(spec.cls, Component) else ""
        for entry in filter(str.strip, re.split(r"(?m)^\s*(?=@)", declared)):
            entries.setdefault(entry.partition("{")[2].partition(",")[0], f"{entry.strip()}\n")
    return "\n".join(entries.values())


def _tuned(
    attempts: Sequence[Attempt], executor: Executor, failures: list[str]
) -> tuple[list[Attempt], dict[str, Any]]:
    """Each attempt with the candidate that did best inside its own training data."""
    tunings = {attempt: attempt.tuning() for attempt in attempts}
    wanted = [measuring for tuning in tunings.values() for some in tuning for measuring in some]
    outcomes = run_grouped(executor, wanted, "Tuning")
    tuned, failed = [], set()
    for attempt, tuning in tunings.items():
        inner = [[outcomes[measuring.stage.key] for measuring in some] for some in tuning]
        if errors := [outcome.error for some in inner for outcome in some if outcome.error]:
            failures.append(f"{attempt.cell}: {errors[0]}")
            failed.add(attempt.cell)
        elif inner:
            means = [fmean([o.value[0]["mean"] for o in some if o.value] or [0]) for some in inner]
            attempt = attrs.evolve(attempt, tried=attempt.tried.candidates[int(np.argmax(means))])
        tuned.append(attempt)
    costs = {key: cost for outcome in outcomes.values() for key, cost in outcome.costs.items()}
    return [attempt for attempt in tuned if attempt.cell not in failed], costs


def _part_results(
    part: Part,
    by_cell: Mapping[Cell, Mapping[Attempt, Outcome]],
    executor: Executor,
    failures: list[str],
) -> PartResults:
    measured = {c: list(_measurements(c, by_cell[c])) for c in part.cells if c in by_cell}
    ranked = sorted((c for c in measured if measured[c]), key=lambda c: -measured[c][0].value)
    pictures: dict[str, Any] = {}
    for name in part.pictures:  # each is of the best cell that has it to give
        for cell in ranked:
            attempts = [attempt for attempt in by_cell[cell] if attempt.seed == part.seeds[0]]
            tried = [(attempt.tried, attempt.split) for attempt in attempts]
            if stage := cell.task.picture(name, attempts[0].data, tried):
                [drawn] = executor.run([stage])
                failures += [f"{cell}: {drawn.error}"] if drawn.error else []
                if drawn.value is not None:
                    files = drawn.value if isinstance(drawn.value, dict) else {"png": drawn.value}
                    pictures[f"{name}: {cell}"] = dict(files)
                break
    firsts = [next(iter(by_cell[cell])) for cell in measured]
    sources = [f"Data: {a.data.survey['description']}; {a.split.note}" for a in firsts]
    rules = [found["note"] for a in firsts for found in by_cell[a.cell][a].value[:1]]
    seeds = [f"Figures are means over {len(part.seeds)} seeds"] * (len(part.seeds) > 1)
    pngs = {title: files.pop("png") for title, files in pictures.items()}
    return PartResults(
        part.name,
        part.description,
        list(part.axes),
        part.best_only,
        part.baseline,
        {
            cell.pipeline.name: {k: v.name for k, v in cell.pipeline.steps.items() if v.name}
            for cell in part.cells
        },
        [found for some in measured.values() for found in some],
        list(dict.fromkeys([*sources, *rules, *seeds])),
        pngs,
        pictures,
        {f["metric"]: f["convention"] for a in firsts for f in by_cell[a.cell][a].value},
    )


def _measurements(cell: Cell, outcomes: Mapping[Attempt, Outcome]) -> Iterator[Measurement]:
    by_metric: defaultdict[str, list[tuple[Attempt, Mapping[str, Any]]]] = defaultdict(list)
    for attempt, outcome in outcomes.items():
        for found in outcome.value:
            by_metric[found["metric"]].append((attempt, found))
    seconds = fmean(
        sum(cost.seconds for cost in outcome.costs.values() if cost.kind not in _OVERHEAD)
        for outcome in outcomes.values()
    )
    hasher = cell.pipeline.steps.get("hasher")
    for metric, found_in in by_metric.items():
        attempts, found = zip(*found_in, strict=True)
        # An item that several seeds have tested counts once, with its mean.
        items, places = np.unique(np.concatenate([f["items"] for f in found]), return_inverse=True)
        totals = np.bincount(places, np.concatenate([f["values"] for f in found]))
        yield Measurement(
            cell.pipeline.name,
            dict(cell.axes),
            metric,
            [f["mean"] for f in found],
            [attempt.seed for attempt in attempts],
            [dict(attempt.tried.axes) for attempt in attempts] if cell.candidates else [],
            items,
            totals / np.bincount(places),
            seconds,
            hasher.params.get("bits") if hasher else None,
            mean_curve([f["curve"] for f in found]),
        )

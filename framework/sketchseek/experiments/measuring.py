"""Apply metrics to rankings, one batch of queries at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sketchseek.components.evaluation import Metric
from sketchseek.config.specs import ComponentSpec
from sketchseek.data.arrays import Array
from sketchseek.data.rankings import Rankings
from sketchseek.errors import PluginError
from sketchseek.experiments.cells import Judged

type Curve = Mapping[str, Array]


def measure(metrics: Sequence[ComponentSpec], judged: Judged | None) -> list[dict[str, Any]]:
    """For each metric that counts any query: its mean, and each counted query's own value."""
    if judged is None:
        return []
    made = [spec.create() for spec in metrics]
    found: list[list[tuple[Array, Curve]]] = [[] for _ in made]
    shares = []
    for rankings in judged.batches():
        for metric, own in zip(made, found, strict=True):
            own.append(_applied(metric, rankings))
        ignored = 0 if rankings.ignored is None else rankings.ignored.sum(axis=1)
        hits = np.array(list(map(np.count_nonzero, rankings.relevant)))
        shares.append(hits / np.maximum(rankings.relevant.shape[1] - ignored, 1))
    measured, note = [], _note(judged, np.concatenate(shares))
    for metric, own in zip(made, found, strict=True):
        parts, curves = zip(*own, strict=True)
        values = np.concatenate(parts)
        if (counted := ~np.isnan(values)).any():
            refused = np.zeros_like(counted) if judged.refused is None else judged.refused
            values = np.where(refused, 0, values)[counted]
            weights = None if rankings.weights is None else rankings.weights[counted]
            items = np.zeros(0, np.uint64) if judged.items is None else judged.items[counted]
            row = {
                "metric": metric.label,
                "convention": metric.convention if isinstance(metric, Metric) else "",
                "note": note,
                "mean": float(np.average(values, weights=weights)),
                "items": items,
                "values": values[: len(items)],
                "curve": mean_curve(curves, counted, refused),
            }
            measured.append(row)
    return measured


def mean_curve(
    curves: Sequence[Curve], counted: Array | None = None, refused: Array | None = None
) -> dict[str, Array]:
    """Over the rows of all the curves, without NaN. Shorter curves repeat their last point."""
    means = {}
    for axis, name in enumerate(curves[0]):
        parts = [np.atleast_2d(curve[name]) for curve in curves]
        points = max(part.shape[1] for part in parts)
        rows = np.vstack([np.pad(p, [(0, 0), (0, points - p.shape[1])], "edge") for p in parts])
        if axis == 1 and refused is not None:
            rows[refused] = 0
        rows = rows if counted is None else rows[counted]
        with np.errstate(invalid="ignore"):
            means[name] = np.nansum(rows, axis=0) / np.sum(~np.isnan(rows), axis=0)
    return means


def _applied(metric: Any, rankings: Rankings) -> tuple[Array, Curve]:
    values, count = np.asarray(metric.per_query(rankings), np.float64), len(rankings.scores)
    if values.shape != (count,) or np.isinf(values).any():
        raise PluginError(f"{metric!r} must give one number, or NaN, for each query")
    curve = metric.curve(rankings) if isinstance(metric, Metric) else {}
    shapes = [np.shape(axis) for axis in curve.values()]
    if curve and (shapes != [shapes[0]] * 2 or shapes[0][:-1] != (count,)):
        raise PluginError(f"{metric!r} must give a curve's x and y, each (queries, points)")
    return values, curve


def _note(judged: Judged, shares: Array) -> str:
    """Chance is the precision that a random order would score."""
    answerable, refused = shares[shares > 0], 0 if judged.refused is None else judged.refused.sum()
    note = f"{judged.rule}. Chance is {answerable.mean() if len(answerable) else 0:.3f}"
    note += ", the share of the candidates that are relevant"
    if len(answerable) < len(shares):
        note += f". {len(shares) - len(answerable):,} of {len(shares):,} have nothing relevant"
    return note + f". {refused:,} were refused, and score 0" * bool(refused)

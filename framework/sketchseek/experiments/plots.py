"""Curves of a metric along a swept number."""

from collections import defaultdict
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING

from sketchseek.experiments.png import as_png
from sketchseek.experiments.results import Measurement, PartResults

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_PANELS = 12
_MARKERS = "os^Dv<>PX*"


def curves(results: PartResults) -> dict[str, bytes]:
    """A PNG for each metric, if the last axis is numeric: a line a pipeline, a panel a setting."""
    if not results.part.axes:
        return {}
    *others, across = results.part.axes
    points = {m.setting(across): m.axes[across] for m in results.measurements if across in m.axes}
    if len(points) < 3 or not all(isinstance(point, Real) for point in points.values()):
        return {}
    metrics: defaultdict[str, defaultdict[str, list[Measurement]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for found in results.measurements:
        title = ", ".join(f"{axis.split('.')[-1]} = {found.setting(axis)}" for axis in others)
        metrics[found.metric][title].append(found)
    pipelines = list(dict.fromkeys(found.pipeline for found in results.measurements))
    pictures = {}
    for metric, panels in metrics.items():
        if len(panels) <= _MAX_PANELS:
            figure, grid = _panels(len(panels))
            for axes, (title, measurements) in zip(grid, panels.items(), strict=True):
                _draw(axes, measurements, pipelines, across, sorted(points.values()))
                axes.set_title(title, fontsize=10)
                axes.set(xlabel=across, ylabel=metric)
            lines = {line.get_label(): line for axes in grid for line in axes.get_lines()}
            figure.legend(lines.values(), map(str, lines), loc="outside right upper", frameon=False)
            pictures[metric] = as_png(figure)
    return pictures


def _panels(count: int) -> tuple["Figure", list["Axes"]]:
    from matplotlib.figure import Figure

    columns = 2 if count in (2, 4) else min(count, 3)
    rows = -(-count // columns)
    width = 3.4 * columns if count > 1 else 5.5
    figure = Figure((width + 2, 3.1 * rows + 0.5 * (count == 1)), layout="constrained")
    first = figure.add_subplot(rows, columns, 1)
    rest = [figure.add_subplot(rows, columns, n + 1, sharey=first) for n in range(1, count)]
    return figure, [first, *rest]


def _draw(
    axes: "Axes",
    measurements: Sequence[Measurement],
    pipelines: Sequence[str],
    across: str,
    points: Sequence[float],
) -> None:
    for index, pipeline in enumerate(pipelines):
        own = [found for found in measurements if found.pipeline == pipeline]
        # Dollar signs would make matplotlib read a user's name as a formula.
        label, colour = pipeline.replace("$", r"\$"), f"C{index}"
        if own and across not in own[0].axes:
            axes.axhline(own[0].value, color=colour, linestyle="--", label=label)
        elif own:
            x, y = zip(*sorted((found.axes[across], found.value) for found in own), strict=True)
            axes.plot(x, y, color=colour, label=label, marker=_MARKERS[index % 10], markersize=4)
    evenly_spaced = points[-1] - points[-2] < 2 * (points[1] - points[0])
    if points[0] > 0 and not evenly_spaced:
        axes.set_xscale("log")
        axes.minorticks_off()
    if len(points) <= 12:
        axes.set_xticks(points, [f"{point:g}" for point in points])
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)

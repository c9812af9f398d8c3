"""Plots of a metric along a swept number, of a metric's own curve, and of quality against cost."""

from collections import defaultdict
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING

from sketchseek.results.figures import new_figure, tidy
from sketchseek.results.measurements import TEST_KEYS, Measurement, PartResults

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_PANELS = 12
_MARKERS = "os^Dv<>PX*"


def plots(results: PartResults) -> dict[str, Figure]:
    """Every plot of a part, by title."""
    return sweeps(results) | curves(results) | trade_offs(results)


def sweeps(results: PartResults) -> dict[str, Figure]:
    """One for each metric, if the last axis is numeric: a line a pipeline, a panel a setting."""
    if not results.axes:
        return {}
    *others, across = results.axes
    points = {m.setting(across): m.axes[across] for m in results.measurements if across in m.axes}
    if len(points) < 3 or not all(isinstance(point, Real) for point in points.values()):
        return {}
    metrics: defaultdict[str, defaultdict[str, list[Measurement]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for found in results.measurements:
        metrics[found.metric][_title(found, others)].append(found)
    pipelines = list(results.steps)
    pictures = {}
    for metric, panels in metrics.items():
        if len(panels) <= _MAX_PANELS:
            figure, grid = _panels(len(panels))
            for axes, (title, measurements) in zip(grid, panels.items(), strict=True):
                _draw(axes, measurements, pipelines, across, sorted(points.values()))
                axes.set_title(_literal(title), fontsize=10)
                axes.set(xlabel=_literal(across.removeprefix("hasher.")), ylabel=_literal(metric))
            _add_legend(figure)
            pictures[f"{metric} by {across}"] = figure
    return pictures


def curves(results: PartResults) -> dict[str, Figure]:
    """One for each metric with a curve of its own: a line a pipeline, a panel a setting."""
    pictures, pipelines = {}, list(results.steps)
    for metric in dict.fromkeys(found.metric for found in results.measurements if found.curve):
        own = [found for found in results.measurements if found.metric == metric]
        # A pipeline to which an axis does not apply is drawn in the panel of each of its values.
        most = max(len(found.axes) for found in own)
        panels = {_title(m, list(m.axes)): m for m in own if len(m.axes) == most}
        if len(panels) > _MAX_PANELS:
            continue
        figure, grid = _panels(len(panels))
        x_name, y_name = own[0].curve
        for axes, (title, first) in zip(grid, panels.items(), strict=True):
            for found in filter(first.shares_settings, own):
                index = pipelines.index(found.pipeline)
                style, label = f"C{index % 10}{_MARKERS[index % 10]}-", _literal(found.pipeline)
                axes.plot(*found.curve.values(), style, markersize=4, markevery=2, label=label)
            axes.set_title(_literal(title), fontsize=10)
            axes.set(xlabel=_literal(x_name), ylabel=_literal(y_name))
            tidy(axes)
        _add_legend(figure)
        title = f"{y_name} against {x_name}"
        pictures[f"{title}, {metric}" if title in pictures else title] = figure
    return pictures


def trade_offs(results: PartResults) -> dict[str, Figure]:
    """The first metric against time, and against bits where no curve shows that."""
    metric = results.measurements[0].metric if results.measurements else ""
    # Run under different protocols answer different questions, so only the first's are drawn.
    fixed = [axis for axis in results.axes if axis.split(".")[0] in (*TEST_KEYS, "K")]
    shown = [
        found
        for found in results.measurements
        if found.metric == metric
        and all(found.setting(axis) == results.measurements[0].setting(axis) for axis in fixed)
    ]
    if len(shown) < 2:
        return {}
    costs = {"seconds a fold": [max(found.seconds, 1e-3) for found in shown]}
    bits = [float(found.bits or 0) for found in shown]
    if len(set(bits)) > 1 and all(bits) and results.axes[-1:] != ["hasher.bits"]:
        costs["bits"] = bits
    figure, grid = _panels(len(costs))
    for axes, (name, spent) in zip(grid, costs.items(), strict=True):
        for index, pipeline in enumerate(results.steps):
            if own := [(x, m) for x, m in zip(spent, shown, strict=True) if m.pipeline == pipeline]:
                x, found = zip(*own, strict=True)
                style = f"C{index % 10}{_MARKERS[index % 10]}"
                axes.plot(x, [m.value for m in found], style, label=_literal(pipeline))
                _show_margins(axes, found, x, f"C{index}")
        axes.set(xlabel=name, ylabel=_literal(metric))
        if max(spent) > 30 * min(spent):
            axes.set_xscale("log")
        else:
            axes.set_xlim(0, 1.08 * max(spent))
        tidy(axes)
    _add_legend(figure)
    where = "".join(f", {axis} = {shown[0].setting(axis)}" for axis in fixed)
    return {f"{metric} against cost{where}": figure}


def _title(found: Measurement, axes: Sequence[str]) -> str:
    return ", ".join(f"{axis.split('.')[-1]} = {found.setting(axis)}" for axis in axes)


def _add_legend(figure: Figure) -> None:
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
    handles, labels = lines.values(), list(map(str, lines))
    if len(figure.axes) == 1:
        figure.legend(handles, labels, loc="outside right upper", frameon=False)
    else:
        columns = max(80 // (8 + max(map(len, labels))), 1)
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)


def _literal(text: str) -> str:
    """Dollar signs would make matplotlib read a user's name as a formula."""
    return text.replace("$", r"\$")


def _show_margins(
    axes: Axes, found: Sequence[Measurement], x: Sequence[float], colour: str
) -> None:
    low, high = ([m.value + sign * (m.margin or 0) for m in found] for sign in (-1, 1))
    axes.vlines(x, low, high, colour, alpha=0.4, linewidth=1)


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count in (2, 4) else min(count, 3)
    rows = -(-count // columns)
    # Small enough that the text can still be read at the width of a page.
    figure = new_figure(6.5, 3.4) if count == 1 else new_figure(7.8, 2.5 * rows + 0.5)
    first = figure.add_subplot(rows, columns, 1)
    rest = [figure.add_subplot(rows, columns, n + 1, sharey=first) for n in range(1, count)]
    return figure, [first, *rest]


def _draw(
    axes: Axes,
    measurements: Sequence[Measurement],
    pipelines: Sequence[str],
    across: str,
    points: Sequence[float],
) -> None:
    for index, pipeline in enumerate(pipelines):
        own = [found for found in measurements if found.pipeline == pipeline]
        label, colour = _literal(pipeline), f"C{index}"
        if own and across not in own[0].axes:
            axes.axhline(own[0].value, color=colour, linestyle="--", label=label)
        elif own:
            x, y = zip(*sorted((found.axes[across], found.value) for found in own), strict=True)
            axes.plot(x, y, color=colour, label=label, marker=_MARKERS[index % 10], markersize=4)
            _show_margins(axes, own, [found.axes[across] for found in own], colour)
    evenly_spaced = points[-1] - points[-2] < 2 * (points[1] - points[0])
    if points[0] > 0 and not evenly_spaced:
        axes.set_xscale("log")
        axes.minorticks_off()
    if len(points) <= 12:
        axes.set_xticks(points, [f"{point:g}" for point in points])
    tidy(axes)

"""The files of an analysis: one HTML page, and its numbers as CSV."""

from pathlib import Path
from typing import Any

import numpy as np

from sketchseek.analysis.clusters import Category
from sketchseek.analysis.drawings import iconic_picture, map_picture, order_picture
from sketchseek.analysis.people import PeopleStudy
from sketchseek.analysis.strokes import StrokeStudy
from sketchseek.analysis.study import Analysis
from sketchseek.data.arrays import Array
from sketchseek.results.exports import as_csv
from sketchseek.results.figures import as_png, confusion_matrix, new_figure, tidy
from sketchseek.results.folder import OutputFolder
from sketchseek.results.tables import Table
from sketchseek.runtime.pages import render_page
from sketchseek.runtime.threads import parallel_map

_FILES = ("summary.txt", "clusters.csv", "analysis.html")
_EXTREMES = 8


def analysis_folder(path: Path) -> OutputFolder:
    return OutputFolder(path, "analyze", _FILES)


def summary(analysis: Analysis) -> list[str]:
    data, strokes, people = analysis.data, analysis.strokes, analysis.people
    lines = [
        f"{data.description}: {len(data):,} sketches in {len(analysis.categories):,} categories, "
        f"as {analysis.pipeline} describes them.",
        f"A category has {analysis.mean_clusters:.2f} clusters on average. "
        "Eitz et al. found 1.39 in TU-Berlin.",
    ]
    if strokes:
        by_share = ", ".join(f"{a:.3f} at {share:.0%}" for share, a in strokes.by_share.items())
        by_count = ", ".join(f"{a:.3f} with {count}" for count, a in strokes.by_scribbles.items())
        lines += [
            f"A sketch has a median of {np.median(strokes.counts):g} strokes.",
            f"Accuracy on {strokes.tested:,} held-out sketches, by strokes drawn: {by_share}.",
            f"By stray scribbles: {by_count}.",
        ]
    else:
        lines.append(
            "Strokes are not studied: that takes six sketches a category with stroke order."
        )
    if people:
        lines.append(
            f"People are right in {people.human_accuracy:.1%} of {people.answers:,} answers, and "
            f"the machine in {people.machine_accuracy:.1%} for the same sketches, cross-validated."
        )
    return lines


def write_analysis(analysis: Analysis, path: Path, settings: str = "") -> None:
    sketches, people = analysis.data.sketches, analysis.people

    def pictures(category: Category) -> dict[str, Any]:
        ordered = [sketches[n] for n in category.members if sketches[n].joined is not None]
        return {
            "name": category.name,
            "sizes": np.bincount(category.clusters).tolist(),
            "iconic": iconic_picture(category, sketches),
            "map": map_picture(category, sketches),
            "order": order_picture(ordered) if ordered else None,
        }

    rows = [
        {
            "category": category.name,
            "sketch": sketches[position].name,
            "cluster": int(cluster) + 1,
            "iconic": int(position in category.iconic),
            "x": round(float(x), 4),
            "y": round(float(y), 4),
        }
        for category in analysis.categories
        for position, cluster, (x, y) in zip(
            category.members, category.clusters, category.places, strict=True
        )
    ]
    page = render_page(
        Path(__file__).with_suffix(".html"),
        [Path(__file__).parent.with_name("results")],
        title=analysis.data.description,
        summary=summary(analysis),
        strokes=_stroke_plots(analysis.strokes) if analysis.strokes else None,
        people=(_difference_plot(people), _extremes(people)) if people else None,
        categories=parallel_map(pictures, analysis.categories, label="Drawing maps"),
    )
    contents = "\n".join(summary(analysis)) + "\n", as_csv(rows), page
    analysis_folder(path).write(dict(zip(_FILES, contents, strict=True)), settings)


def _stroke_plots(study: StrokeStudy) -> Array:
    figure = new_figure(8.5, 5.6)
    counts, lengths, shares, scribbles = figure.subplots(2, 2).flat
    counts.hist(study.counts, np.arange(0.5, np.quantile(study.counts, 0.99) + 1))
    counts.set(xlabel="strokes", ylabel="sketches")
    lengths.plot(np.linspace(0.05, 0.95, len(study.lengths)), study.lengths, "o-")
    lengths.set(xlabel="time, as a share of the strokes", ylabel="mean stroke length, in widths")
    for axes, accuracies, name in (
        (shares, study.by_share, "share of the strokes drawn"),
        (scribbles, study.by_scribbles, "stray scribbles"),
    ):
        axes.plot(list(accuracies), list(accuracies.values()), "o-")
        axes.set(xlabel=name, ylabel="accuracy", ylim=(0, 1))
    for axes in figure.axes:
        axes.set_ylim(bottom=0)
        tidy(axes)
    return as_png(figure)


def _difference_plot(study: PeopleStudy) -> Array:
    figure = new_figure(6.5, 5.4)
    confusion_matrix(figure.subplots(), study.human - study.machine, study.categories)
    return as_png(figure)


def _extremes(study: PeopleStudy) -> Table:
    human, machine = study.human.diagonal(), study.machine.diagonal()
    order = [n for n in np.argsort(-human, kind="stable") if study.human[n].any()]
    rows = [
        [study.categories[n], f"{human[n]:.3f}", f"{machine[n]:.3f}"]
        for n in dict.fromkeys([*order[:_EXTREMES], *order[-_EXTREMES:]])
    ]
    return Table("easiest and hardest for people", ["category", "people", "machine"], rows, 1)

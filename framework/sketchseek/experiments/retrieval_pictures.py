"""Pictures of failed searches, segmentations and generated layouts."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sketchseek.components.relevance import RetrievalTest
from sketchseek.config.specs import PipelineSpec
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet
from sketchseek.data.layout import Layout, Region
from sketchseek.data.queries import Query
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.experiments.cells import Judged
from sketchseek.experiments.retrieval_stages import States, assemble
from sketchseek.results.figures import as_png, new_figure, show_sketch

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS, _TEXTS, _FAILURES, _SHOWN = 8, 6, 4, 5


def failures(test: RetrievalTest, judged: Judged | None) -> Array | None:
    """The queries whose first right answer came latest, with their top results and that answer."""
    if judged is None or test.database.is_features(test.database_view):
        return None
    rankings = next(judged.batches())
    order = np.argsort(-rankings.scores, axis=1, kind="stable")
    firsts = np.take_along_axis(rankings.relevant, order, axis=1).argmax(axis=1)
    worst = np.argsort(-firsts, kind="stable")[: min(_FAILURES, np.count_nonzero(firsts))]
    if len(worst) == 0:
        return None
    figure = new_figure(8.5, 1.35 * len(worst))
    grid = figure.subplots(len(worst), _SHOWN + 2, squeeze=False)
    for axes in grid.flat:
        axes.axis("off")
    for row, query in zip(grid, worst, strict=True):
        _show_item(row[0], test.queries, query, test.query_view)
        row[0].set_title("query", fontsize=8)
        ranks = [*range(min(_SHOWN, firsts[query])), firsts[query]]
        for axes, rank in zip(row[1:], ranks, strict=False):
            _show_item(axes, test.database, order[query, rank], test.database_view)
            verdict, colour = ("right", "C2") if rank == firsts[query] else ("wrong", "C3")
            axes.set_title(f"{rank + 1}: {verdict}", fontsize=8, color=colour)
    return as_png(figure)


def _show_item(axes: Axes, items: ItemSet, number: int, view: str) -> None:
    entry = items.read(view)[number]
    if view == "sketch":
        show_sketch(axes, entry, "")
    elif view != "text" and items.having("image")[number]:
        axes.imshow(items.read("image")[number], aspect="auto")
    else:
        words = entry if view == "text" else ", ".join(r["object"] for r in entry["regions"])
        text = textwrap.fill(words, 16, max_lines=6)
        axes.text(0.5, 0.5, text, ha="center", va="center", fontsize=8, parse_math=False)


def segmentations(test: RetrievalTest, predicted: Sequence[Layout] | None) -> Array | None:
    """Evenly spaced photos, over their true and predicted objects."""
    if predicted is None:
        return None
    chosen, photos = _spread(len(predicted), _COLUMNS), test.database
    sheet = _Sheet(["photo", "true", "predicted"], len(chosen))
    for column, index in enumerate(chosen):
        sheet.cells[0, column].imshow(photos.read("image")[index], aspect="auto")
        sheet.show(1, column, photos.read("layout")[index].layout(predicted[index].vocabulary))
        sheet.show(2, column, predicted[index])
    return sheet.png()


def layouts(
    spec: PipelineSpec, test: RetrievalTest, queries: Sequence[Query | None], states: States
) -> Array | None:
    """The likeliest layouts of evenly spaced text queries (Siddiquie 2014, Fig. 3)."""
    own, texts = assemble(spec, states).representation, test.queries.read("text")
    asked = {texts[index]: queries[index] for index in _spread(len(queries), _TEXTS)}
    rows = {text: own.regions(query, _COLUMNS) for text, query in asked.items() if query}
    if not any(rows.values()):
        return None
    sheet = _Sheet(list(rows), _COLUMNS)
    for row, found in enumerate(rows.values()):
        for column, regions in enumerate(found):
            # "Red car" and "yellow car" are separate objects here, to get their own colours.
            named = [
                Region(" ".join([*r.attributes, r.object]), (), r.box, r.polygon) for r in regions
            ]
            names = Vocabulary(sorted({region.object for region in named}))
            sheet.show(row, column, Layout.from_regions(named, names))
    return sheet.png()


def _spread(count: int, wanted: int) -> list[int]:
    return [int(index) for index in np.linspace(0, count - 1, min(count, wanted))]


class _Sheet:
    """A grid of label maps with one legend."""

    def __init__(self, rows: Sequence[str], columns: int) -> None:
        from matplotlib import colormaps

        self.figure = new_figure(1.15 * columns + 1.6, 1.15 * len(rows) + 0.7)
        self.cells = self.figure.subplots(len(rows), columns, squeeze=False)
        steps = np.r_[0:20:2, 1:20:2]
        self._palette = np.vstack([colormaps[name](steps) for name in ("tab20", "tab20b")])
        self._colours: dict[str, Any] = {}
        for axes in self.cells.flat:
            axes.set(xticks=[], yticks=[])
        for axes, label in zip(self.cells[:, 0], rows, strict=True):
            _label(axes, label)

    def show(self, row: int, column: int, layout: Layout) -> None:
        labels, names = layout.labels(), layout.vocabulary.objects
        picture = np.ones((*labels.shape, 4))
        for index in np.unique(labels[labels < len(names)]):
            fresh = self._palette[len(self._colours) % len(self._palette)]
            picture[labels == index] = self._colours.setdefault(names[index], fresh)
        self.cells[row, column].imshow(picture, aspect="auto", interpolation="nearest")

    def png(self) -> Array:
        from matplotlib.patches import Patch

        names = sorted(self._colours)
        patches = [Patch(color=self._colours[name]) for name in names]
        legend = self.figure.legend(
            patches, names, loc="outside lower center", ncols=9, frameon=False, fontsize=9
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        return as_png(self.figure)


def _label(axes: Axes, text: str) -> None:
    axes.set_ylabel(
        textwrap.fill(text, 18), rotation=0, ha="right", va="center", fontsize=9, parse_math=False
    )

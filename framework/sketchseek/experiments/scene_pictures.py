"""Pictures of failed searches, segmentations and generated layouts."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sketchseek.config.specs import PipelineSpec
from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.scenes import VOID, SceneSet
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.experiments.cells import Judged
from sketchseek.experiments.retrieval_protocol import GroundTruth
from sketchseek.experiments.retrieval_steps import Fit, assemble, layouts_of, parse_texts
from sketchseek.results.figures import as_png, new_figure
from sketchseek.stages.fingerprints import item_digest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS, _TEXTS, _FAILURES, _SHOWN = 8, 6, 4, 5


def failures(truth: GroundTruth, judged: Judged) -> Array | None:
    """The queries whose first right answer came latest, with their top results and that answer."""
    order = np.argsort(-judged.rankings.scores, axis=1, kind="stable")
    firsts = np.take_along_axis(judged.rankings.relevant, order, axis=1).argmax(axis=1)
    worst = np.argsort(-firsts, kind="stable")[: min(_FAILURES, np.count_nonzero(firsts))]
    if len(worst) == 0 or judged.items is None:
        return None
    texts = {item_digest(case.text): case.text for case in truth.texts}
    figure = new_figure(8.5, 1.35 * len(worst))
    for row, query in zip(
        figure.subplots(len(worst), _SHOWN + 2, squeeze=False), worst, strict=True
    ):
        for axes in row:
            axes.axis("off")
        row[0].set_title("query", fontsize=8)
        if text := texts.get(judged.items[query]):
            row[0].text(
                0.5, 0.5, textwrap.fill(text, 14), ha="center", va="center", parse_math=False
            )
        else:
            row[0].imshow(truth.data.queries[query].photo(), aspect="auto")
        for axes, rank in zip(
            row[1:], [*range(min(_SHOWN, firsts[query])), firsts[query]], strict=False
        ):
            axes.imshow(truth.data.database[order[query, rank]].photo(), aspect="auto")
            verdict, colour = ("right", "C2") if rank == firsts[query] else ("wrong", "C3")
            axes.set_title(f"{rank + 1}: {verdict}", fontsize=8, color=colour)
    return as_png(figure)


def segmentations(photos: SceneSet, seen: Mapping[str, Any]) -> Array:
    """Evenly spaced photos, over their true and predicted objects."""
    predicted = layouts_of(seen)
    chosen = _spread(len(predicted), _COLUMNS)
    sheet = _Sheet(["photo", "true", "predicted"], len(chosen))
    for column, index in enumerate(chosen):
        scene, layout = photos.database[index], predicted[index]
        sheet.cells[0, column].imshow(scene.photo(), aspect="auto")
        sheet.show(1, column, photos.layout(scene, layout.vocabulary))
        sheet.show(2, column, layout)
    return sheet.png()


def layouts(spec: PipelineSpec, truth: GroundTruth, *fits: Fit) -> Array | None:
    """The likeliest layouts of evenly spaced text queries (Siddiquie 2014, Fig. 3)."""
    model = assemble(spec, *fits)
    chosen = [truth.texts[index] for index in _spread(len(truth.texts), _TEXTS)]
    if not chosen:
        return None
    sheet = _Sheet([case.text for case in chosen], _COLUMNS)
    for row, text in enumerate(parse_texts(model, chosen)):
        for column, layout in enumerate(model.steps["text"].convert(text, _COLUMNS)):
            sheet.show(row, column, _by_thing(layout))
    return sheet.png()


def _by_thing(layout: Layout) -> Layout:
    """With "red car" and "yellow car" as separate objects, so that they get their own colours."""
    labels, names = layout.labels(), layout.vocabulary
    words = np.array([*names.objects, VOID], object)[labels]
    for attribute, mask in zip(names.attributes, layout.attribute_masks, strict=True):
        where = (mask > 0.5) & (words != VOID)
        words[where] = f"{attribute} " + words[where]
    found, values = np.unique(words, return_inverse=True)
    things = Vocabulary(found[found != VOID])
    return Layout.from_labels(values.reshape(labels.shape), found.tolist(), things, len(labels))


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

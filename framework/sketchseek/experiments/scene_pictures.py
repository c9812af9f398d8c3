"""Pictures of segmentations and generated layouts. Each is drawn only if an experiment asks."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sketchseek.data.layout import Layout
from sketchseek.data.scenes import VOID, SceneSet
from sketchseek.data.text_query import TextQuery
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.experiments.png import as_png

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS, _TEXTS = 8, 6


def segmentations(data: SceneSet, predicted: Sequence[Layout]) -> Callable[[], bytes]:
    """Evenly spaced query photos, over their true and predicted objects."""

    def draw() -> bytes:
        chosen = _spread(len(predicted), _COLUMNS)
        sheet = _Sheet(["photo", "true", "predicted"], len(chosen))
        for column, index in enumerate(chosen):
            scene, layout = data.queries[index], predicted[index]
            sheet.cells[0, column].imshow(scene.photo(), aspect="auto")
            sheet.show(1, column, data.layout(scene, layout.vocabulary))
            sheet.show(2, column, layout)
        return sheet.png()

    return draw


def generated_layouts(texts: Mapping[str, TextQuery], converter: Any) -> Callable[[], bytes]:
    """The likeliest layouts of evenly spaced text queries (Siddiquie 2014, Fig. 3)."""

    def draw() -> bytes:
        chosen = [list(texts)[index] for index in _spread(len(texts), _TEXTS)]
        sheet = _Sheet(chosen, _COLUMNS)
        for row, text in enumerate(chosen):
            for column, layout in enumerate(converter.convert(texts[text], _COLUMNS)):
                sheet.show(row, column, _by_thing(layout))
        return sheet.png()

    return draw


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
        from matplotlib.figure import Figure

        self.figure = Figure((1.15 * columns + 1.6, 1.15 * len(rows) + 0.7), layout="constrained")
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

    def png(self) -> bytes:
        from matplotlib.patches import Patch

        names = sorted(self._colours)
        patches = [Patch(color=self._colours[name]) for name in names]
        legend = self.figure.legend(
            patches, names, loc="outside lower center", ncols=9, frameon=False, fontsize=9
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        return as_png(self.figure)


def _label(axes: "Axes", text: str) -> None:
    axes.set_ylabel(
        textwrap.fill(text, 18), rotation=0, ha="right", va="center", fontsize=9, parse_math=False
    )

"""Pictures of a recogniser's mistakes. Each takes the tested items and each fold's scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from sketchseek.data.arrays import Array
from sketchseek.recognition.examples import Labelled, entries, form_of
from sketchseek.results.figures import (
    as_files,
    as_png,
    confusion_matrix,
    new_figure,
    show_sketch,
    tidy,
)
from sketchseek.results.statistics import confusion_shares

_PAIRS, _ROWS, _COLUMNS = 15, 3, 8


def _answers(folds: tuple[Mapping[str, Any], ...]) -> tuple[Array, Array]:
    """The top category of each sketch, and its lead over the runner-up."""
    answers = [fold["categories"][fold["scores"].argmax(axis=1)] for fold in folds]
    leads = [np.diff(np.sort(fold["scores"], axis=1)[:, -2:])[:, 0] for fold in folds]
    return np.concatenate(answers), np.concatenate(leads)


def confusions(tested: Labelled, *folds: Mapping[str, Any]) -> dict[str, Array]:
    """The confusion matrix (Eitz 2012, Fig. 11), beside its largest entries."""
    answers, labels = _answers(folds)[0], np.asarray(tested.labels)
    names = np.union1d(labels, answers)
    shares = confusion_shares(names, labels, answers)
    figure = new_figure(9.5, 4.3)
    matrix, bars = figure.subplots(1, 2, width_ratios=(1.3, 1))
    confusion_matrix(matrix, shares, names.tolist())
    np.fill_diagonal(shares, 0)
    worst = np.argsort(-shares, axis=None, kind="stable")[: min(_PAIRS, np.count_nonzero(shares))]
    true, taken = np.divmod(worst, len(names))
    pairs = [f"{names[a]} → {names[b]}" for a, b in zip(true, taken, strict=True)]
    bars.barh(range(len(pairs)), shares[true, taken], color="C0")
    bars.set_yticks(range(len(pairs)), pairs, fontsize=8, parse_math=False)
    bars.set(xlabel="share of the category", ylim=(_PAIRS - 0.5, -0.5))
    tidy(bars)
    return as_files(figure)


def failures(tested: Labelled, *folds: Mapping[str, Any]) -> Array | None:
    """The wrong answers that were given most surely."""
    answers, leads = _answers(folds)
    labels, form = np.asarray(tested.labels), form_of(tested)
    wrong = np.flatnonzero(answers != labels)
    wrong = wrong[np.argsort(-leads[wrong], kind="stable")][: _ROWS * _COLUMNS]
    if len(wrong) == 0 or form == "features":
        return None
    rows = -(-len(wrong) // _COLUMNS)
    figure = new_figure(9.5, 1.5 * rows)
    for place, index in enumerate(wrong.tolist(), 1):
        axes, title = (
            figure.add_subplot(rows, _COLUMNS, place),
            f"{labels[index]}\nas {answers[index]}",
        )
        (show_sketch if form == "sketch" else _show_photo)(axes, entries(tested)[index], title)
    return as_png(figure)


def _show_photo(axes: Axes, photo: Any, title: str) -> None:
    axes.imshow(photo)
    axes.set_title(title, fontsize=8, parse_math=False)
    axes.axis("off")

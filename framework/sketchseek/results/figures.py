"""What the figures of reports have in common."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_NAMED = 30


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def as_png(figure: Figure) -> Array:
    """The bytes of the file, as an array so that they can be stored."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return np.frombuffer(buffer.getvalue(), np.uint8)


def as_files(figure: Figure) -> dict[str, Array]:
    """The PNG and the files for print, by suffix. The same figure gives the same bytes."""
    from matplotlib import rc_context

    files = {"png": as_png(figure)}
    figure.set_layout_engine("none")  # once is enough, and it takes most of the time
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "sketchseek"}):
        for suffix, date in (("pdf", "CreationDate"), ("svg", "Date")):
            figure.savefig(buffer := io.BytesIO(), format=suffix, metadata={date: None})
            files[suffix] = np.frombuffer(buffer.getvalue(), np.uint8)
    return files


def tidy(axes: Axes) -> None:
    axes.grid(alpha=0.3)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def show_sketch(axes: Axes, sketch: Sketch, title: str) -> None:
    axes.imshow(sketch.render(128, 0.94, 1.4), cmap="gray_r", vmin=0, vmax=1)
    axes.set_title(title, fontsize=8, parse_math=False)
    axes.axis("off")


def confusion_matrix(axes: Axes, shares: Array, names: Sequence[str]) -> None:
    """True categories go down. Shares with a sign, such as differences, get two colours."""
    from matplotlib.colors import CenteredNorm, PowerNorm

    signed = shares.min() < 0
    scale = CenteredNorm() if signed else PowerNorm(0.5, 0, 1)
    image = axes.imshow(shares, "RdBu_r" if signed else "Blues", scale, interpolation="nearest")
    axes.figure.colorbar(image, shrink=0.8)
    ticks = range(len(names) if len(names) <= _MAX_NAMED else 0)
    axes.set_xticks(ticks, names[: len(ticks)], rotation=90, fontsize=8, parse_math=False)
    axes.set_yticks(ticks, names[: len(ticks)], fontsize=8, parse_math=False)
    axes.set(xlabel="answer", ylabel="true category")

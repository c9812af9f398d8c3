"""The units of an experiment, and what a task must offer to evaluate them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from sketchseek.config.specs import ComponentSpec, PipelineSpec
from sketchseek.data.rankings import Rankings
from sketchseek.store.model import Model


@attrs.frozen(eq=False)
class Cell:
    """One pipeline at one point of the sweep, with its data and protocol."""

    task: "Task"
    pipeline: PipelineSpec
    dataset: ComponentSpec
    protocol: ComponentSpec
    axes: Mapping[str, Any]


@attrs.frozen
class Trial:
    """What one cell ranked in one fold. ``note`` says how the data was split."""

    cell: Cell
    rankings: Rankings
    note: str


@attrs.frozen
class Picture:
    """An illustration that a cell can give, as a function that draws a PNG."""

    cell: Cell
    name: str
    draw: Callable[[], bytes]


@attrs.frozen
class Task:
    """A kind of problem: its model, data type and protocol, and how to evaluate cells.

    ``evaluate`` gets all the cells on one data set at once, so that it can share their work.
    """

    model: type[Model]
    data: type
    protocol: type
    evaluate: Callable[[Sequence[Cell], Any], Iterator[Trial | Picture]]
    pictures: tuple[str, ...] = ()

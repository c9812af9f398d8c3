"""The units of an experiment, and what a task must offer to evaluate them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self, get_args

import attrs
import numpy as np

from sketchseek.config.specs import ComponentSpec, PipelineSpec
from sketchseek.data.arrays import Array
from sketchseek.data.rankings import Rankings
from sketchseek.errors import InputError
from sketchseek.stages.stage import Stage
from sketchseek.store.model import Model

# Items are encoded in runs of about this many, so that an edit or an interruption costs one.
_RUN_LENGTH = 1000


def cut_into_runs(positions: Array, digests: Array) -> list[Array]:
    """Cut by content, so that adding an item does not shift all the later runs."""
    runs = np.split(positions, np.flatnonzero(digests[positions[1:]] % _RUN_LENGTH == 0) + 1)
    return [piece for run in runs for piece in np.array_split(run, len(run) // 3000 + 1)]


@attrs.frozen(eq=False)
class Cell:
    """One pipeline at one point of the sweep, with its data and protocol.

    Attributes
    ----------
    candidates : cells
        Where settings are tuned, this cell under each; their ``axes`` are the tuned settings.
    relevance : spec or None
        With None, a retrieval task takes the rule that suits the data.
    training : spec or None
        Another data set, which the pipeline is fitted on.
    """

    task: Task
    pipeline: PipelineSpec
    dataset: ComponentSpec
    protocol: ComponentSpec
    axes: Mapping[str, Any]
    candidates: Sequence[Cell] = ()
    relevance: ComponentSpec | None = None
    training: ComponentSpec | None = None

    def reseeded(self, seed: int) -> Self:
        """With ``seed`` added to the protocol's and every step's. The data stays the same."""
        steps = {step: s.reseeded("random_state", seed) for step, s in self.pipeline.steps.items()}
        return attrs.evolve(
            self,
            pipeline=attrs.evolve(self.pipeline, steps=steps),
            protocol=self.protocol.reseeded("seed", seed),
            candidates=[candidate.reseeded(seed) for candidate in self.candidates],
        )

    def __str__(self) -> str:
        return ", ".join([self.pipeline.name, *(f"{k} = {v}" for k, v in self.axes.items())])


@attrs.frozen(eq=False)
class Data:
    """The stage that gives a data set, and what planning must know of it.

    Attributes
    ----------
    survey : dict
        ``description``, the ``digests`` of the items, and whatever the task splits by.
    training : Data or None
        What pipelines are fitted on, if that is another data set.
    """

    stage: Stage
    survey: Mapping[str, Any]
    training: Data | None = None


@attrs.frozen(eq=False)
class Split:
    """Positions in the data by role, such as "train". ``note`` says how they were chosen."""

    roles: Mapping[str, Array]
    note: str
    label: str = ""


@attrs.frozen(eq=False)
class Judged:
    """Rankings, or a function that gives them for one batch of queries after another.

    Attributes
    ----------
    items : array or None
        The identity of each query, where queries can be told apart across runs.
    rule : str
        What counts as right, as the report says it.
    refused : bool array or None
        The queries that the pipeline would not take, which score 0.
    names : (queries, candidates) or None
    """

    rankings: Rankings | Callable[[], Iterator[Rankings]]
    items: Array | None
    rule: str = "An answer is right if it is the item's own category"
    refused: Array | None = None
    names: tuple[Array, Array] | None = None

    def batches(self) -> Iterator[Rankings]:
        return iter([self.rankings]) if isinstance(self.rankings, Rankings) else self.rankings()


@attrs.frozen(eq=False)
class Trial:
    """One cell on one split.

    Attributes
    ----------
    judged : Stage
        Gives ``Judged``, or None where the protocol selects no query.
    group : str
        Trials of one group share something large, and so run one after another.
    """

    judged: Stage
    group: str


class Task(ABC):
    """A kind of problem: its model, data type and protocol, and the stages that evaluate a cell."""

    model: ClassVar[type[Model]]
    data: ClassVar[Any]
    has_relevance: ClassVar[bool] = False
    protocol: ClassVar[type]
    pictures: ClassVar[Sequence[str]]
    default_pictures: ClassVar[Sequence[str]]

    def load(self, dataset: ComponentSpec) -> Any:
        data = dataset.create().load()
        if not isinstance(data, self.data):
            kinds = " or ".join(kind.__name__ for kind in get_args(self.data) or [self.data])
            raise InputError(
                f"the data set {dataset.params.get('path', dataset.name)} is a "
                f"{type(data).__name__}, and a {self.model.task} pipeline needs a {kinds}"
            )
        return data

    @abstractmethod
    def loading(self, dataset: ComponentSpec, stored: bool) -> Stage:
        """The stage that gives the data. It may be cached only if ``stored``."""

    @abstractmethod
    def survey(self, data: Any) -> dict[str, Any]: ...

    @abstractmethod
    def splits_for(self, cell: Cell, data: Data, within: Split | None = None) -> list[Split]:
        """The protocol's splits of the data, or for tuning, of just the training part of one."""

    @abstractmethod
    def trial(self, cell: Cell, data: Data, split: Split) -> Trial | None:
        """None where the pipeline does not take the protocol's form of query."""

    @abstractmethod
    def picture(self, name: str, data: Data, tried: Sequence[tuple[Cell, Split]]) -> Stage | None:
        """The stage that draws a PNG of one cell's trials, or None if it does not apply."""

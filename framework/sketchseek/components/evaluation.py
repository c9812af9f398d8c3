"""The interfaces of data sets and metrics."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from sketchseek.components.base import Component
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet
from sketchseek.data.rankings import Rankings
from sketchseek.data.scenes import SceneSet
from sketchseek.data.sketch_set import SketchSet
from sketchseek.readers.source import Source


class Dataset(Component, ABC):
    """Labelled data: a named set, a generator, or the reader of a folder layout."""

    @abstractmethod
    def load(self) -> SketchSet | SceneSet | ItemSet:
        """Read, download or generate the data."""

    def sources(self) -> Sequence[Path] | None:
        """Every file and folder that ``load`` reads, or None if that is not known.

        A run skips ``load`` while their content is unchanged. With None it loads every time.
        """
        return None

    @classmethod
    def claim(cls, source: Source) -> int:
        """How surely ``cls(path=source.path)`` reads this folder or zip; 0 if it does not.

        Where a user gives only a path, the highest claim wins: 1 for a loose layout, and more for
        one that has telltale files.
        """
        return 0

    @classmethod
    def suits(cls, source: Source, view: str | None) -> int:
        """Settles equal claims: 2 if it gives what the task wants, 0 if another would do better.

        ``view`` is "sketch", "image" or "text", or None for a pipeline that takes any pictures.
        """
        return 1


class Metric(Component, ABC):
    """Measures rankings. Results report the mean over queries."""

    @property
    @abstractmethod
    def label(self) -> str:
        """The name in tables and in ``results.csv``."""

    @property
    def convention(self) -> str:
        """For the report: what it does where papers differ, such as with ties."""
        return ""

    @abstractmethod
    def per_query(self, rankings: Rankings) -> Array:
        """One value for each query, higher being better, or NaN to leave the query out."""

    def curve(self, rankings: Rankings) -> Mapping[str, Array]:
        """For a metric that sums up a curve: its x and then its y by name, ``(queries, points)``.

        The report draws their means over the counted queries, skipping NaN. Where batches differ
        in their number of points, the last point is repeated.
        """
        return {}

"""The interfaces of the steps that work on layouts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from sketchseek.components.base import Component
from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.queries import Explanation
from sketchseek.data.scenes import Examples
from sketchseek.data.text_query import TextQuery
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.runtime.threads import parallel_map

MAX_RECORD_BYTES = 1024


class Converter(Component, ABC):
    """Turns one form of query into layouts. Several threads may call ``convert`` at once."""

    #: The pipeline step that it can fill: "image", "layout" or "text".
    reads: ClassVar[str]

    def fit(self, examples: Examples) -> Self:
        self.check_params()
        return self

    @abstractmethod
    def convert(self, query: Any) -> list[Layout]:
        """One or more layouts, the likeliest first."""


class ImageConverter(Converter):
    """Segments photos."""

    reads = "image"

    @abstractmethod
    def convert(self, query: Array) -> list[Layout]:
        """One layout for a uint8 RGB photo. It may add attributes to the training vocabulary."""

    def own_objects(self) -> Sequence[str]:
        """The objects that a pretrained converter knows. They join those of the labels."""
        return ()

    def fit_convert(self, examples: Examples) -> list[Layout]:
        """Fit, and give the layout of each photo in ``examples.sample()``.

        Later steps learn from these what the errors look like, so they should be held-out
        predictions where that is possible.
        """
        self.fit(examples)
        return parallel_map(
            lambda s: self.convert(s.photo())[0].compact(), examples.sample().scenes
        )


class TextConverter(Converter):
    """Understands text, and makes layouts for it."""

    reads = "text"

    @abstractmethod
    def parse(self, text: str, vocabulary: Vocabulary) -> TextQuery:
        """Raise ``InputError`` for any word that is not understood."""

    @abstractmethod
    def convert(self, query: TextQuery, count: int | None = None) -> list[Layout]:
        """Layouts that obey the query: at most ``count``, or as many as it is set to make."""

    def boxes(self, query: TextQuery, count: int | None = None) -> Array | None:
        """If those layouts are made of boxes: ``(layouts, things, 4 or more)``, from ``x0`` on."""
        return None


class Reranker(Component, ABC):
    """Judges a shortlist from a small record of each photo."""

    @abstractmethod
    def fit(self, examples: Examples, predicted: Sequence[Layout]) -> Self:
        """``predicted`` are the image converter's layouts of the training photos."""

    @abstractmethod
    def describe(self, layout: Layout) -> tuple[Array, Array]:
        """A photo's record and presences.

        The record is uint8, always of one length, at most 1,024. The presences are the probability
        that the photo holds each object; they help to shortlist photos for text.
        """

    @abstractmethod
    def score(self, query: TextQuery | Layout, records: Array) -> Array:
        """For each row of records, a score from 0 to 1."""

    def explain(self, query: TextQuery | Layout, records: Array) -> list[Explanation]:
        """For each row of records, what matched and what is missing."""
        return [Explanation()] * len(records)

"""Raw features as a representation."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from sketchseek import Array, Encoder, InputError, ItemSet, Phase, Query, Representation, component
lazy from sketchseek import Canvas


@component
class Features(Representation):
    """The vectors of a featurizer and a quantizer, or with neither, those that a data set gives.

    A sketch is described as a photo of black lines on white.
    """

    slots: ClassVar[Mapping[str, str | type]] = {
        "featurizer": "featurizer",
        "quantizer": "quantizer",
    }

    @property
    def forms(self) -> Sequence[str]:
        return ("image", "sketch") if "featurizer" in self.steps else ()

    @property
    def item_forms(self) -> Sequence[str]:
        return self.forms or ("vector",)

    def conflict(self) -> tuple[str, str] | None:
        if "quantizer" in self.steps and "featurizer" not in self.steps:
            return "quantizer", "needs a `featurizer`"
        return None

    @property
    def _encoder(self) -> Encoder:
        return Encoder(self.steps["featurizer"], self.steps.get("quantizer"))

    def phases(self) -> Sequence[Phase]:
        return super().phases() if self.forms and self._encoder.learns else []

    def fit(self, training: ItemSet) -> Self:
        if self.forms:
            view = "image" if training.having("image").any() else "sketch"
            items = training.subset(training.having(view))
            labels = items.labels if items.labels is not None and items.labels.ndim == 1 else None
            self._encoder.fit(_pictures(items.read(view), view), labels)
        return self

    def encode(self, items: Sequence[Any], view: str = "image") -> Array:
        if self.forms:
            return self._encoder.encode(_pictures(items, view))
        vectors = np.asarray(items, np.float32)
        if not np.isfinite(vectors).all():
            raise InputError(f"the features of the view {view!r} hold values that are not finite")
        return vectors

    def example_queries(self, features: Array, view: str = "image") -> list[Query]:
        return super().example_queries(features, "image" if self.forms else view)

    def set_state(self, state: Mapping[str, Any]) -> None:
        """All that is learned is in its steps."""


def _pictures(items: Sequence[Any], view: str) -> Sequence[Array]:
    return _Drawings(items) if view == "sketch" else items


class _Drawings(Sequence[Array]):
    def __init__(self, sketches: Sequence[Any]) -> None:
        self.sketches = sketches

    def __len__(self) -> int:
        return len(self.sketches)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        if (sketch := self.sketches[index]) is None:
            raise InputError("raw features need the drawing itself, and not only its category")
        paper = np.rint(255 * (1 - Canvas().transform([sketch])[0])).astype(np.uint8)
        return np.dstack([paper] * 3)

"""The interface of the step that says when a recogniser's answer is not to be trusted."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import attrs

from sketchseek.components.base import Component
from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch


@attrs.frozen(eq=False)
class Learned:
    """What a classifier has just been fitted on, or taught.

    Attributes
    ----------
    vectors, labels : array
        As the classifier gets them. Of a large training set, a sample.
    sketches : sequence of Sketch
        All of them, without an augmenter's. Empty for photos or features.
    left_out_scores : callable
        Gives ``(n, categories)`` scores of examples that were left out of a fit, or None.
    encode : callable
        From other sketches to vectors like these.
    reads_strokes : bool
        Whether those must have strokes.
    """

    vectors: Array
    labels: Array
    sketches: Sequence[Sketch]
    left_out_scores: Callable[[], Array | None]
    encode: Callable[[Sequence[Sketch]], Array]
    reads_strokes: bool = False


class Doubt(Component, ABC):
    """Override ``fit`` and ``teach`` if there is anything to learn."""

    def fit(self, learned: Learned) -> Self:
        return self

    def teach(self, learned: Learned) -> Self:
        return self

    @abstractmethod
    def about(self, item: Any, vector: Array, label: str, score: float) -> str | None:
        """Words for the user if the best answer for an item is doubtful, or else None."""

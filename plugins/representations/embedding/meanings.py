"""What a query asks for, as something that can judge photos by their records."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import attrs
import numpy as np

from sketchseek import Array, Explanation

if TYPE_CHECKING:
    from .evidence import Evidence

# The cosine, about the mean photo, from which two photos have something in common.
_ALIKE = 0.15


class Judgement(Protocol):
    """Of some photos. Scores are from 0 to 1, and one under the bar is no match."""

    @property
    def scores(self) -> Array: ...

    @property
    def bar(self) -> float: ...

    def explanations(self) -> Sequence[Explanation]: ...


class Meaning(Protocol):
    def judge(self, evidence: Evidence) -> Judgement: ...


@attrs.frozen(eq=False)
class Scored:
    """A judgement of whole photos. Those under the bar lack what ``name`` says."""

    scores: Array
    bar: float = 0
    name: str = ""

    def explanations(self) -> list[Explanation]:
        return [Explanation((), (self.name,) * (one < self.bar)) for one in self.scores.tolist()]


@attrs.frozen(eq=False)
class Example:
    """The encoder's vector of a photo. Alone it orders photos, and beside a text it selects."""

    vector: Array
    selects: bool = False

    def judge(self, evidence: Evidence) -> Scored:
        cosines = evidence.directions @ evidence.centred(self.vector)
        if self.selects:
            return Scored(np.clip(cosines, 1e-3, 1), _ALIKE, "likeness to the photo")
        return Scored(np.clip((1 + cosines) / 2, 0, 1))


@attrs.frozen(eq=False)
class Both:
    """A photo, a layout or a sketch, and a text that narrows it."""

    main: Meaning
    text: Meaning

    def judge(self, evidence: Evidence) -> Judgement:
        return _Joint(self.main.judge(evidence), self.text.judge(evidence))


@attrs.frozen(eq=False, slots=False)
class _Joint:
    """Photos that meet both parts come first. Among them, the text counts half."""

    main: Judgement
    text: Judgement
    bar = 0.5

    @cached_property
    def scores(self) -> Array:
        main, text = self.main, self.text
        is_match = (main.scores >= main.bar) & (text.scores >= text.bar)
        return np.asarray((is_match + main.scores * np.sqrt(text.scores)) / 2)

    def explanations(self) -> list[Explanation]:
        return [
            Explanation(
                tuple({match.box: match for match in text.matches + main.matches}.values()),
                tuple(dict.fromkeys(main.missing + text.missing)),
            )
            for main, text in zip(self.main.explanations(), self.text.explanations(), strict=True)
        ]

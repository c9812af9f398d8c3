"""One step of work, and what came of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import attrs

from sketchseek.stages.fingerprints import core_digest, digest


@attrs.frozen(eq=False)
class Stage:
    """``compute`` gets the values of ``inputs``. Stages with equal keys have equal values.

    Attributes
    ----------
    compute : function
        Picklable, so that a cluster can run it.
    stored : bool
        Whether the value, which must then be arrays and JSON values, is worth a cache entry.
    streamed : bool
        The inputs may not fit in memory together, so ``compute`` gets a function that fetches each.
    """

    kind: str
    label: str
    compute: Callable[..., Any]
    inputs: Sequence[Stage]
    key: str
    stored: bool
    streamed: bool = False

    @classmethod
    def of(
        cls,
        kind: str,
        label: str,
        compute: Callable[..., Any],
        inputs: Sequence[Stage],
        *identity: Any,
        stored: bool = True,
        streamed: bool = False,
    ) -> Self:
        """``identity`` is everything besides the inputs that the value depends on."""
        key = digest(core_digest(), kind, identity, [stage.key for stage in inputs])
        return cls(kind, label, compute, tuple(inputs), key, stored, streamed)

    def part(self, pick: Callable[[Any], Any], *content: Any) -> Stage:
        """Part of this value, keyed on its own content, so that edits elsewhere change nothing."""
        return Stage("part", self.label, pick, (self,), digest("part", content), stored=False)


def walk(stages: Iterable[Stage], stop: Callable[[Stage], bool]) -> Iterator[Stage]:
    """Each stage once, after its inputs. Those to ``stop`` at are left out with their inputs."""
    seen: set[str] = set()

    def visit(stage: Stage) -> Iterator[Stage]:
        if stage.key not in seen:
            seen.add(stage.key)
            if not stop(stage):
                for needed in stage.inputs:
                    yield from visit(needed)
                yield stage

    for stage in stages:
        yield from visit(stage)


@attrs.frozen
class Cost:
    """What a stage took when it ran. ``memory`` is the peak of its whole process, in bytes."""

    kind: str
    label: str
    seconds: float
    memory: int


@attrs.frozen
class Outcome:
    """A stage's value, or why there is none, with the costs of it and all before it by key."""

    value: Any = None
    costs: Mapping[str, Cost] = attrs.Factory(dict)
    error: str | None = None

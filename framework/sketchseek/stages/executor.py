"""Get the values of stages: from memory, from the cache, or by running them."""

import traceback
from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs

from sketchseek.errors import CacheError, ModelError, SketchseekError
from sketchseek.runtime.progress import progress
from sketchseek.stages.cache import StageCache
from sketchseek.stages.code import look_again
from sketchseek.stages.meter import metered
from sketchseek.stages.stage import Cost, Outcome, Stage, walk


class Executor:
    """Runs stages in this process, each once, and keeps a value only while it is needed.

    Attributes
    ----------
    computed, used : sets of keys
        The stages that had to run, and all those that results rest on.
    notes : list of str
        What the user should know about the cache.
    """

    def __init__(self, cache: StageCache) -> None:
        look_again()
        self.cache = cache
        self.computed: set[str] = set()
        self.used: set[str] = set()
        self.notes: list[str] = []
        self.held: dict[str, Outcome] = {}
        self._waiting: Counter[str] = Counter()

    def pending(self, wanted: Sequence[Stage]) -> list[Stage]:
        """The stages that would have to run, in order."""
        return list(walk(wanted, lambda stage: stage.key in self.held or self.cache.holds(stage)))

    def run(self, wanted: Sequence[Stage], label: str | None = None) -> list[Outcome]:
        """A stage that fails takes down only those that need it."""
        needed = [needed for stage in self.pending(wanted) for needed in stage.inputs]
        self._waiting = Counter(stage.key for stage in (*wanted, *needed))
        for stage in walk(wanted, lambda stage: stage.key in self.used):
            self.used.add(stage.key)
            self.cache.touch(stage)
        outcomes = []
        with progress(label, len(wanted)) as advance:
            for stage in wanted:
                outcomes.append(self._take(stage))
                advance()
        return outcomes

    def keeps(self, stage: Stage, outcome: Outcome) -> bool:
        """Whether to hold a value that nothing is waiting for."""
        return outcome.error is not None or stage.kind == "data"

    def _take(self, stage: Stage) -> Outcome:
        outcome = self.held.get(stage.key) or self._cached(stage) or self._compute(stage)
        self.held[stage.key] = outcome
        self._waiting[stage.key] -= 1
        if self._waiting[stage.key] <= 0 and not self.keeps(stage, outcome):
            del self.held[stage.key]
        return outcome

    def _take_later(self, stage: Stage) -> Outcome:
        """With a function in place of the value, which until then is only in the cache."""
        outcome = self._take(stage)
        if outcome.error or not self.cache.holds(stage):
            return attrs.evolve(outcome, value=lambda: outcome.value)
        self.held.pop(stage.key, None)

        def fetch() -> Any:
            again = self._cached(stage) or self._compute(stage)  # another run may have pruned it
            if again.error:
                raise CacheError(again.error)
            return again.value

        return attrs.evolve(outcome, value=fetch)

    def _cached(self, stage: Stage) -> Outcome | None:
        try:
            return self.cache.read(stage) if self.cache.holds(stage) else None
        except CacheError as error:
            self.notes.append(f"{error}. That stage was run again.")
            return None

    def _compute(self, stage: Stage) -> Outcome:
        take = self._take_later if stage.streamed else self._take
        inputs = [take(needed) for needed in stage.inputs]
        if failed := next((outcome for outcome in inputs if outcome.error), None):
            return failed
        try:
            value, seconds, memory = metered(lambda: stage.compute(*(i.value for i in inputs)))
        except Exception as error:
            if stage.kind in ("data", "survey") and isinstance(error, SketchseekError):
                raise  # nothing can run without its data
            return Outcome(error=f"{stage.kind} ({stage.label}): {_describe(error)}")
        self.computed.add(stage.key)
        costs = {key: cost for outcome in inputs for key, cost in outcome.costs.items()}
        outcome = Outcome(
            value, costs | {stage.key: Cost(stage.kind, stage.label, seconds, memory)}
        )
        if stage.stored:
            try:
                self.cache.write(stage, outcome)
            except ModelError as error:
                self.notes.append(f"{stage.kind} ({stage.label}) is not cached: {error}")
        return outcome


def _describe(error: Exception) -> str:
    if isinstance(error, SketchseekError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} (at {place.filename}:{place.lineno})"

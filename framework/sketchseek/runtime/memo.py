"""Share finished work between the pipelines of one run."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    def __init__(self) -> None:
        self._results: dict[tuple[str, Hashable], Any] = {}

    def get(self, stage: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """``key`` must hold everything that the stage's result depends on."""
        if (stage, key) not in self._results:
            self._results[stage, key] = compute()
        result: Result = self._results[stage, key]
        return result

    def forget(self, *stages: str) -> None:
        self._results = {key: value for key, value in self._results.items() if key[0] not in stages}

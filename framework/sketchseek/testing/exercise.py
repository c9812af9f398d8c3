"""What the check of each kind of component is made of."""

from typing import Any

import numpy as np

from sketchseek.data.arrays import Array


def require(holds: Any, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)


def is_share(values: Array) -> bool:
    return bool(np.all((values >= 0) & (values <= 1.001)))


class Exercise:
    def fit(self, component: Any) -> Any:
        return component

    def stored(self, component: Any) -> list[Any]:
        """The components whose state a model file would hold."""
        return [component]

    def use(self, component: Any) -> Any:
        """Check the answers, and give them so that they can be compared."""
        raise NotImplementedError

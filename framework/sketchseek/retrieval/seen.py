"""Photos on their way into a model, and as it sees them."""

from collections.abc import Sequence
from typing import Any

import attrs

from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.scenes import Scene


@attrs.frozen
class Photos(Sequence[Array]):
    """The pixels of scenes, read on demand."""

    scenes: Sequence[Scene]

    def __len__(self) -> int:
        return len(self.scenes)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [scene.photo() for scene in self.scenes[index]]
        return self.scenes[index].photo()


@attrs.frozen(eq=False)
class Seen:
    """Photos as a model sees them. A model that works on raw features has no layouts."""

    vectors: Array
    layouts: Sequence[Layout] | None

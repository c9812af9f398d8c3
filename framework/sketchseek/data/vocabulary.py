"""The names that a photo model knows."""

from collections.abc import Iterable

import attrs


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names)


@attrs.frozen
class Vocabulary:
    """Objects and attributes. A layout has one mask for each, objects first."""

    objects: tuple[str, ...] = attrs.field(converter=_names)
    attributes: tuple[str, ...] = attrs.field(converter=_names, default=())

    def __len__(self) -> int:
        return len(self.objects) + len(self.attributes)

    def with_attributes(self, more: Iterable[str]) -> Vocabulary:
        """New attributes go last, so that the masks of the old vocabulary keep their places."""
        return Vocabulary(self.objects, dict.fromkeys([*self.attributes, *more]))

    def plain(self) -> dict[str, tuple[str, ...]]:
        """As model files hold it; ``Vocabulary(**plain)`` is the way back."""
        return {"objects": self.objects, "attributes": self.attributes}

"""What a model file holds of a method's own classes."""

from typing import Any, ClassVar


class Stored:
    """A class that is built from its stored fields, as ``cls(**state)``.

    They are listed apart from its attributes, so that adding an attribute changes no file. Released
    files fix their names, and a new one needs a default.
    """

    stored: ClassVar[tuple[str, ...]]

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.stored}

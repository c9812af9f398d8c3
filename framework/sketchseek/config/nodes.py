"""Config values that remember where they were written."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs

from sketchseek.errors import ConfigError, unknown
from sketchseek.readers.source import expanded


@attrs.frozen(eq=False)
class Verbatim:
    """A Python value that reaches its component as it is, even if it is a list or a dict."""

    value: Any


@attrs.frozen
class Node:
    """A scalar, a list or dict of nodes, or an object that was given from Python.

    ``place`` is the file and line, ``key`` the dotted path inside the file, and ``folder`` what
    relative paths start from.
    """

    value: Any
    place: str
    key: str = ""
    folder: Path = Path()

    @classmethod
    def of(cls, value: Any, place: str, key: str = "") -> Self:
        """Wrap plain Python values."""
        if isinstance(value, Mapping):
            value = {str(k): cls.of(v, place, f"{key}.{k}") for k, v in value.items()}
        elif isinstance(value, list | tuple | range):
            value = [cls.of(item, place, key) for item in value]
        elif isinstance(value, os.PathLike):
            value = os.fspath(value)
        elif hasattr(value, "tolist") and not isinstance(value, type):  # numpy
            return cls.of(value.tolist(), place, key)
        return cls(value, place, key)

    def error(self, problem: object) -> ConfigError:
        return ConfigError(": ".join(filter(None, (self.place, self.key, str(problem)))))

    def holding(self, value: Any) -> Self:
        return attrs.evolve(self, value=value)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value.value if isinstance(self.value, Verbatim) else self.value

    def mapping(self, allowed: Collection[str] | None = None) -> dict[str, Node]:
        """A copy of the entries. An empty value counts as no entries."""
        if not isinstance(self.value, dict | None):
            raise self.error(f"must hold `key: value` entries, not {self.plain()!r}")
        entries = dict(self.value or {})
        for key, node in entries.items():
            if allowed is not None and key not in allowed:
                raise node.error(unknown("key", key, allowed))
        return entries

    def sequence(self) -> list[Node]:
        """The items of a list that is not empty. A lone value counts as a list of one."""
        if self.value is None or self.value == []:
            raise self.error("must list at least one item")
        return list(self.value) if isinstance(self.value, list) else [self]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error(f"must be text, not {self.plain()!r}")
        return self.value

    def path(self) -> Path:
        return (self.folder / expanded(self.text())).absolute()

    def nested(self, keys: Sequence[str]) -> Node:
        """This value under a path of keys, ready to be merged."""
        return self.holding({keys[0]: self.nested(keys[1:])}) if keys else self


def portable(value: Any) -> Any:
    """What YAML can hold of a value. An object becomes its description in angle brackets."""
    if isinstance(value, Mapping):
        return {portable(key): portable(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [portable(item) for item in value]
    if getattr(value, "ndim", None) == 0:
        return value.item()
    is_plain = type(value) in (str, int, float, bool, type(None))
    return value if is_plain else f"<{' '.join(repr(value).split()).strip('<>')}>"


def is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def spelled_out(node: Node) -> Node:
    """``svm`` is short for ``{name: svm}``, and an estimator for its class and its parameters."""
    if not is_estimator(node.value):
        return node.holding({"name": node}) if isinstance(node.value, str | type) else node
    entries = {"name": node.holding(type(node.value))}
    for key, value in node.value.get_params(deep=False).items():
        plain = os.fspath(value) if isinstance(value, os.PathLike) else value
        kept = plain if isinstance(plain, str | None) else Verbatim(value)
        entries[key] = attrs.evolve(node, value=kept, key=f"{node.key}.{key}")
    return node.holding(entries)


def merge(base: Node | None, change: Node) -> Node:
    """Lay ``change`` over ``base``. Naming another component drops the old one's parameters."""
    if base is None or not isinstance(change.value, dict):
        return change
    old = spelled_out(base).value
    if not isinstance(old, dict):
        return change
    new = change.value
    if "name" in new and "name" in old and new["name"].value != old["name"].value:
        return change
    return change.holding(old | {key: merge(old.get(key), node) for key, node in new.items()})

"""Named pipelines and experiments, from the plugins' registry files and the user's."""

import os
from pathlib import Path

from sketchseek.components.discovery import catalog
from sketchseek.config.nodes import Node, merge
from sketchseek.config.yaml_reader import read_yaml
from sketchseek.errors import ConfigError, unknown

_SECTIONS = ("pipelines", "experiments")
# Sets of alternatives are replaced whole, or an entry could never have fewer than its parent.
_REPLACED = ("pipelines", "sweep", "tune")


class Registry:
    """Entries by name. A later file's entry replaces an earlier one, which it may also extend."""

    def __init__(self, user_file: str | os.PathLike[str] | None = None) -> None:
        self._versions: dict[str, dict[str, list[Node]]] = {section: {} for section in _SECTIONS}
        for path in catalog().registries:
            try:
                self._add(path, may_replace=False)
            except ConfigError as error:
                if str(error) not in catalog().problems:
                    catalog().problems.append(str(error))
        if user_file is not None:
            self._add(Path(user_file).expanduser(), may_replace=True)

    def _add(self, path: Path, may_replace: bool) -> None:
        for section, entries in read_yaml(path).mapping(_SECTIONS).items():
            for name, entry in entries.mapping().items():
                versions = self._versions[section].setdefault(name, [])
                if versions and not may_replace:
                    raise entry.error(f"this name is taken by {versions[0].place}")
                versions.append(entry)

    def define(self, section: str, name: str, entry: Node) -> None:
        """Add an entry, as a last file would."""
        self._versions[section].setdefault(name, []).append(entry)

    def names(self, section: str) -> list[str]:
        return list(self._versions[section])

    def entry(self, section: str, name: Node) -> Node:
        """The named entry, with everything that it extends merged in."""
        return self._lookup(section, name, ())

    def extended(self, section: str, entry: Node, chain: tuple[Node, ...] = ()) -> Node:
        """An entry, named or written in place, with everything that it extends merged in."""
        own = entry.mapping()
        parent = own.pop("extends", None)
        if parent is None:
            return entry.holding(own)
        base = self._lookup(section, parent, (*chain, entry))
        kept = {
            key: n for key, n in base.mapping().items() if not (key in _REPLACED and key in own)
        }
        return merge(base.holding(kept), entry.holding(own))

    def _lookup(self, section: str, name: Node, chain: tuple[Node, ...]) -> Node:
        versions = self._versions[section].get(name.text())
        if versions is None:
            raise name.error(unknown(section.removesuffix("s"), name.value, self.names(section)))
        unused = [entry for entry in versions if not any(entry is seen for seen in chain)]
        if not unused:
            raise name.error(f"{name.value!r} extends itself")
        return self.extended(section, unused[-1], chain)


def registry_names(registry: str | os.PathLike[str] | None = None) -> dict[str, list[str]]:
    """The names under ``"pipelines"`` and ``"experiments"``, with those of a user's file."""
    loaded = Registry(registry)
    return {section: loaded.names(section) for section in _SECTIONS}

"""Turn the ``dataset`` of a config, which may be just a name or a path, into a component."""

from contextlib import suppress

from sketchseek.components.discovery import catalog
from sketchseek.components.evaluation import Dataset
from sketchseek.config.nodes import Node
from sketchseek.errors import InputError, PluginError, unknown
from sketchseek.readers.download import find_data
from sketchseek.readers.source import Source


def named_dataset(node: Node, view: str | None = None) -> Node:
    """``{name: ..., ...}`` for a registered name, a name in the data folder, or a path.

    ``view`` is what the task wants of the data, as :meth:`Dataset.suits` takes it.
    """
    if isinstance(node.value, dict):
        if "name" in node.value or "path" not in node.value:
            return node
        return node.holding(node.value | _at_path(node.value["path"], view).value)
    return node if node.text() in catalog().names("dataset") else _at_path(node, view)


def _at_path(node: Node, view: str | None) -> Node:
    path = node.path() if node.path().exists() else find_data(node.text())
    if path is None:
        problem = unknown("data set", node.value, catalog().names("dataset"))
        raise node.error(f"there is no folder or zip at {node.path()}, and it is an {problem}")
    try:
        reader = _reader(Source(path), view)
    except InputError as error:
        raise node.error(error) from error
    return node.holding({"name": node.holding(reader), "path": node.holding(str(path.absolute()))})


def _reader(source: Source, view: str | None) -> str:
    readers: dict[str, type[Dataset]] = {}
    for name in catalog().names("dataset"):
        with suppress(PluginError):  # `sketchseek plugins` reports it; the others can still claim
            if issubclass(cls := catalog().resolve("dataset", name), Dataset):
                readers[name] = cls
    claims = {name: cls.claim(source) for name, cls in readers.items()}
    if not any(claims.values()):
        raise InputError(
            f"{source.path} holds no data in a layout that an installed data set reads"
        )
    best = [name for name, claim in claims.items() if claim == max(claims.values())]
    return best[0] if len(best) == 1 else max(best, key=lambda n: readers[n].suits(source, view))

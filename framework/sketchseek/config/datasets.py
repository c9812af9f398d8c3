"""Turn the ``dataset`` of a config, which may be just a name or a path, into a component."""

from sketchseek.components.discovery import catalog
from sketchseek.config.nodes import Node
from sketchseek.errors import InputError, PluginError, unknown
from sketchseek.readers.download import find_data
from sketchseek.readers.source import Source


def named_dataset(node: Node) -> Node:
    """``{name: ..., ...}`` for a registered name, a name in the data folder, or a path."""
    names = catalog().names("dataset")
    if isinstance(node.value, dict) or node.text() in names:
        return node
    path = node.path() if node.path().exists() else find_data(node.text())
    if path is None:
        problem = unknown("data set", node.value, names)
        raise node.error(f"there is no folder or zip at {node.path()}, and it is an {problem}")
    try:
        source = Source(path)
    except InputError as error:
        raise node.error(error) from error
    claims = {name: _claim(name, source) for name in names}
    if not any(claims.values()):
        raise node.error(f"{path} holds no data in a layout that an installed data set reads")
    reader = max(claims, key=claims.__getitem__)
    return node.holding({"name": node.holding(reader), "path": node.holding(str(path.absolute()))})


def _claim(name: str, source: Source) -> int:
    try:
        cls = catalog().resolve("dataset", name)
    except PluginError:  # `sketchseek plugins` reports it; the others can still claim the folder
        return 0
    return int(cls.claim(source)) if hasattr(cls, "claim") else 0

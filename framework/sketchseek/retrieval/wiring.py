"""Which representation a pipeline's YAML means, and so which keys it may have."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from sketchseek.components.discovery import catalog
from sketchseek.components.parameters import defaults
from sketchseek.components.representation import Representation, Search
from sketchseek.config.nodes import Node
from sketchseek.config.specs import Slot, component_class
from sketchseek.errors import PluginError

_REPRESENTATION = Slot("representation", required=True)
_COMMON = {"representation": _REPRESENTATION, "hasher": Slot("hasher"), "search": Slot(Search)}


def _installed() -> Iterator[tuple[str, type[Representation]]]:
    for name in catalog().names("representation"):
        with suppress(PluginError):  # `sketchseek plugins` reports it
            yield name, catalog().resolve("representation", name)


def _slots_of(cls: type[Representation]) -> dict[str, Slot]:
    own = {key: Slot(holds) for key, holds in cls.slots.items()}
    return {"representation": _REPRESENTATION} | own | _COMMON | own


def every_key() -> set[str]:
    """The keys that some representation's pipelines have."""
    return set(_COMMON).union(*(cls.slots for _, cls in _installed()))


def _representation(pipeline: Node) -> tuple[Node, type[Representation]]:
    """The one that it names, or else the first that has a slot for most of its components."""
    given = {key: node for key, node in pipeline.mapping().items() if node.value is not None}
    if named := given.get("representation"):
        return named, component_class(_REPRESENTATION, named)
    keys, counts = given.keys() - {*_COMMON, "description", "extends"}, {}
    for name, cls in _installed():
        counts[name, cls] = sum(isinstance(cls.slots.get(key), str) for key in keys)
        if counts[name, cls] and keys <= cls.slots.keys():  # the others need not be imported
            break
    if not counts:
        raise pipeline.error("no plugin brings a representation")
    name, cls = max(counts, key=counts.__getitem__)
    return pipeline.holding(name), cls


def slots(pipeline: Node) -> dict[str, Slot]:
    return _slots_of(_representation(pipeline)[1])


def resolved(pipeline: Node) -> Node:
    """With its representation named, and without the settings that only another one has.

    A pipeline gets those by extending one of another kind, as when it swaps converters for GIST.
    """
    named, cls = _representation(pipeline)
    own, entries = _slots_of(cls), pipeline.mapping() | {"representation": named}

    def foreign(key: str) -> list[str | type]:
        return [other.slots[key] for _, other in _installed() if key in other.slots]

    for key, node in list(entries.items()):
        if key in own:
            if isinstance(holds := own[key].holds, type) and isinstance(node.value, Mapping):
                extra = node.value.keys() - defaults(holds).keys()
                others = [c for c in foreign(key) if isinstance(c, type)] if extra else []
                dropped = extra & {name for other in others for name in defaults(other)}
                entries[key] = node.holding(
                    {k: v for k, v in node.value.items() if k not in dropped}
                )
        elif key != "description" and (elsewhere := foreign(key)):
            if node.value is not None and all(isinstance(holds, str) for holds in elsewhere):
                used = [f"`{k}`" for k in cls.slots if entries.get(k, node.holding(None)).value]
                raise node.error(
                    f"cannot work with {' or '.join(used[-1:]) or 'this representation'}, as "
                    "they belong to different representations; set one to null"
                )
            del entries[key]
    return pipeline.holding(entries)

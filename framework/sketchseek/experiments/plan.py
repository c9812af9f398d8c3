"""Expand an experiment's YAML into checked cells, before any work starts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node
from sketchseek.config.registry import Registry
from sketchseek.config.specs import ComponentSpec, Slot, component_spec
from sketchseek.errors import unknown
from sketchseek.experiments.cells import Cell
from sketchseek.experiments.setups import Settings, Setup, applies_nowhere, read_settings
from sketchseek.experiments.tasks import task_of

MAX_CELLS = 10_000

_OWN_KEYS = ("description", "pipelines", "sweep", "metrics", "show", "pictures")
_KEYS = (*_OWN_KEYS, "dataset", "protocol", "extends", "parts")
_SHOW = ("all", "best")


@attrs.frozen(eq=False)
class Part:
    """One table's worth of cells. ``config`` is its YAML with every default filled in."""

    name: str
    description: str
    cells: Sequence[Cell]
    metrics: Sequence[ComponentSpec]
    axes: Sequence[str]
    best_only: bool
    pictures: Sequence[str]
    config: Mapping[str, Any]


@attrs.frozen
class Plan:
    name: str
    description: str
    parts: Sequence[Part]

    def config(self) -> dict[str, Any]:
        """A registry that repeats this experiment and depends on no other entry."""
        whole = {"description": self.description, "parts": [part.name for part in self.parts]}
        return {"experiments": {self.name: whole} | {part.name: part.config for part in self.parts}}


def plan(name: str, registry: Registry, settings: Settings = ()) -> Plan:
    root = Node(name, "")
    changes = read_settings(settings)
    drafts = [_Draft(part, entry, registry) for part, entry in _leaves(root, registry, ())]
    # Lists of pipelines are settled first, so that other settings reach the final ones.
    for key, value in sorted(changes, key=lambda change: change[0] != "pipelines"):
        applied = [draft.change(key, value) for draft in drafts]
        if not any(applied):
            raise applies_nowhere(key, value, [s for d in drafts for s in d.setups], _OWN_KEYS)
    description = _description(registry.entry("experiments", root).mapping())
    return Plan(name, description, [draft.finish() for draft in drafts])


def _leaves(name: Node, registry: Registry, above: tuple[str, ...]) -> Iterator[tuple[str, Node]]:
    if name.text() in above:
        raise name.error(f"{name.value!r} is a part of itself")
    entry = registry.entry("experiments", name)
    if "parts" not in entry.mapping(_KEYS):
        yield name.text(), entry
        return
    for key, node in entry.mapping().items():
        if key not in ("parts", "description"):
            raise node.error("an experiment with `parts` has no settings of its own; change a part")
    for part in entry.mapping()["parts"].sequence():
        yield from _leaves(part, registry, (*above, name.text()))


def _description(entries: Mapping[str, Node]) -> str:
    return str(entries["description"].plain()).strip() if "description" in entries else ""


class _Draft:
    """One part while settings are applied to it."""

    def __init__(self, name: str, entry: Node, registry: Registry) -> None:
        self.name, self.entry, self.registry = name, entry, registry
        self.own = entry.mapping()
        for key in ("dataset", "pipelines", "metrics"):
            if key not in self.own:
                raise entry.error(f"needs `{key}`")
        self.sweep = self.own["sweep"].mapping() if "sweep" in self.own else {}
        self.setups = self._setups()

    def _setups(self) -> list[Setup]:
        listed = self.own["pipelines"]
        if isinstance(listed.value, dict) and listed.value:
            entries = {n: self.registry.extended("pipelines", e) for n, e in listed.value.items()}
        else:
            entries = {n.text(): self.registry.entry("pipelines", n) for n in listed.sequence()}
        dataset = named_dataset(self.own["dataset"])
        protocol = self.own.get("protocol", self.entry.holding(None))
        return [Setup.of(n, task_of(e), e, dataset, protocol) for n, e in entries.items()]

    def change(self, key: str, value: Node) -> bool:
        """Apply a setting wherever it means something, and say whether it did anywhere."""
        if key == "sweep":
            self.sweep = value.mapping()
        elif key.startswith("sweep."):
            self.sweep[key.removeprefix("sweep.")] = value
        elif key in _OWN_KEYS:
            self.own[key] = value
            if key == "pipelines":
                self.setups = self._setups()
        else:
            changed = [setup.changed(key, value) for setup in self.setups]
            self.setups = [new or old for new, old in zip(changed, self.setups, strict=True)]
            self.sweep.pop(key, None)
            return any(changed)
        return True

    def finish(self) -> Part:
        show = self.own.get("show", self.entry.holding("all"))
        if show.text() not in _SHOW:
            raise show.error(unknown("value", show.value, _SHOW))
        metrics = [component_spec(Slot("metric"), node) for node in self.own["metrics"].sequence()]
        bases = [setup.cell() for setup in self.setups]
        if len({cell.task for cell in bases}) > 1:
            raise self.own["pipelines"].error("mixes pipelines for sketches and for photos")
        pictures = self.own["pictures"].sequence() if "pictures" in self.own else []
        for picture in pictures:
            if picture.text() not in bases[0].task.pictures:
                raise picture.error(unknown("picture", picture.value, bases[0].task.pictures))
        drawn = [picture.text() for picture in pictures]
        config = {
            "description": _description(self.own),
            "dataset": bases[0].dataset.plain(),
            "protocol": bases[0].protocol.plain(),
            "pipelines": {cell.pipeline.name: cell.pipeline.plain() for cell in bases},
            "sweep": {axis: values.plain() for axis, values in self.sweep.items()},
            "metrics": [metric.plain() for metric in metrics],
            "show": show.text(),
            **({"pictures": drawn} if drawn else {}),
        }
        cells = [setup.cell() for setup in self._swept()]
        description, axes = _description(self.own), list(self.sweep)
        return Part(
            self.name, description, cells, metrics, axes, show.text() == "best", drawn, config
        )

    def _swept(self) -> list[Setup]:
        setups = self.setups
        for axis, values in self.sweep.items():
            choices = values.sequence()
            if len(setups) * len(choices) > MAX_CELLS:
                raise values.error(f"the sweep has more than the limit of {MAX_CELLS:,} cells")
            varied = [list(_vary(setup, axis, choices)) for setup in setups]
            if not any(varied):
                raise applies_nowhere(axis, values, setups)
            setups = [s for some, old in zip(varied, setups, strict=True) for s in some or [old]]
        return setups


def _vary(setup: Setup, axis: str, choices: Sequence[Node]) -> Iterator[Setup]:
    for choice in choices:
        if changed := setup.changed(axis, choice):
            yield attrs.evolve(changed, axes={**setup.axes, axis: choice.plain()})

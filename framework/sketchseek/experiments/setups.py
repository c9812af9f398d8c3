"""A pipeline with its data and protocol, while settings are still being laid over it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import attrs

from sketchseek.components.parameters import defaults
from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node, merge
from sketchseek.config.registry import Registry
from sketchseek.config.specs import (
    ComponentSpec,
    PipelineSpec,
    Slot,
    component_class,
    component_spec,
)
from sketchseek.config.yaml_reader import read_setting
from sketchseek.errors import ConfigError, unknown
from sketchseek.experiments.cells import Cell, Task
from sketchseek.experiments.tasks import task_of

type Settings = Mapping[str, Any] | Iterable[str]


def read_settings(settings: Settings) -> list[tuple[str, Node]]:
    """Dotted keys and their values, from a mapping or from ``KEY=VALUE`` strings."""
    if isinstance(settings, Mapping):
        return [(key, Node.of(value, "settings", key)) for key, value in settings.items()]
    return [read_setting(line) for line in ([settings] if isinstance(settings, str) else settings)]


@attrs.frozen
class Setup:
    name: str
    task: Task
    node: Node
    axes: Mapping[str, Any] = attrs.Factory(dict)

    @classmethod
    def of(cls, name: str, task: Task, pipeline: Node, dataset: Node, protocol: Node) -> Self:
        steps = pipeline.mapping([*task.model.slots, "description", "extends"])
        return cls(name, task, pipeline.holding(steps | {"dataset": dataset, "protocol": protocol}))

    @property
    def slots(self) -> dict[str, Slot]:
        return {
            **self.task.model.slots,
            "dataset": Slot("dataset"),
            "protocol": Slot(self.task.protocol),
        }

    def settable(self) -> list[str]:
        """Every dotted key that means something here."""
        keys = list(self.slots)
        for step, slot in self.slots.items():
            node = self.node.mapping().get(step, self.node.holding(None))
            if node.value is not None or isinstance(slot.holds, type):
                keys += [f"{step}.{name}" for name in defaults(component_class(slot, node))]
            if isinstance(slot.holds, str):
                keys.append(f"{step}.name")
        return keys

    def changed(self, key: str, value: Node) -> Self | None:
        """With one setting laid over it, or None if it has no such step or parameter."""
        own = key.removeprefix(f"pipelines.{self.name}.")
        key = own if own.split(".")[0] in self.task.model.slots else key
        # Whole steps come first, so that a broken one can be replaced.
        if key not in self.slots and ".".join(key.split(".")[:2]) not in self.settable():
            return None
        if key == "dataset":
            value = named_dataset(value)
        change = self.node.holding(value.nested(key.split(".")).value)
        return attrs.evolve(self, node=merge(self.node, change))

    def spec(self, key: str) -> ComponentSpec:
        return component_spec(self.slots[key], self.node.mapping()[key])

    def pipeline(self) -> PipelineSpec:
        steps = self.node.mapping()
        del steps["dataset"], steps["protocol"]
        return self.task.model.checked_spec(self.name, self.node.holding(steps))

    def cell(self) -> Cell:
        dataset, protocol = self.spec("dataset"), self.spec("protocol")
        return Cell(self.task, self.pipeline(), dataset, protocol, self.axes)


def standalone(registry: Registry, pipeline: str, dataset: Any, settings: Settings) -> Setup:
    """A pipeline outside any experiment. Data that is already in memory gets no step."""
    entry, nothing = registry.entry("pipelines", Node(pipeline, "")), Node(None, "")
    task = task_of(entry)
    source = (
        nothing
        if isinstance(dataset, task.data)
        else named_dataset(Node.of(dataset, "", "dataset"))
    )
    setup = Setup.of(pipeline, task, entry, source, nothing)
    for key, value in read_settings(settings):
        changed = setup.changed(key, value)
        if changed is None:
            raise applies_nowhere(key, value, [setup])
        setup = changed
    return setup


def applies_nowhere(
    key: str, value: Node, setups: Sequence[Setup], also: Iterable[str] = ()
) -> ConfigError:
    known = {*also, *(key for setup in setups for key in setup.settable())}
    related = {name for name in known if name.split(".")[0] == key.split(".")[0]}
    return value.error(unknown("setting", key, related or known))

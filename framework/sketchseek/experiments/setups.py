"""A pipeline with its data and protocol, while settings are still being laid over it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import attrs

from sketchseek.components.discovery import catalog
from sketchseek.components.parameters import defaults
from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node, merge
from sketchseek.config.objects import setting_node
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
from sketchseek.experiments.tasks import task_of, view_wanted

type Settings = Mapping[str, Any] | Iterable[str]

# The keys that say how a pipeline is tested, and are no steps of it.
TEST_KEYS = ("dataset", "protocol", "relevance")


def read_settings(settings: Settings) -> list[tuple[str, Node]]:
    """Dotted keys and their values, from a mapping or from ``KEY=VALUE`` strings."""
    if isinstance(settings, Mapping):
        return [(key, setting_node(key, value, "settings")) for key, value in settings.items()]
    return [read_setting(line) for line in ([settings] if isinstance(settings, str) else settings)]


@attrs.frozen
class Setup:
    name: str
    task: Task
    node: Node
    axes: Mapping[str, Any] = attrs.Factory(dict)

    @classmethod
    def of(cls, name: str, task: Task, pipeline: Node, test: Mapping[str, Node]) -> Self:
        """``test`` has the "dataset", and any "protocol" and "relevance"."""
        steps = pipeline.mapping([*task.model.keys(), "description", "extends"])
        protocol = test.get("protocol", pipeline.holding(None))
        if "relevance" in test and not task.has_relevance:
            raise test["relevance"].error("only a retrieval experiment has a rule of relevance")
        setup = cls(name, task, pipeline.holding(steps | {**test, "protocol": protocol}))
        own = protocol.mapping()
        for key in [key for key in own if key not in defaults(task.protocol)]:
            if changed := setup.changed(f"protocol.{key}", own[key]):
                del own[key]
                rest = changed.node.mapping() | {"protocol": protocol.holding(dict(own))}
                setup = attrs.evolve(changed, node=pipeline.holding(rest))
        return setup

    @property
    def _steps(self) -> Node:
        return self.node.holding(
            {k: v for k, v in self.node.mapping().items() if k not in TEST_KEYS}
        )

    @property
    def slots(self) -> dict[str, Slot]:
        test = {"dataset": Slot("dataset"), "protocol": Slot(self.task.protocol)}
        test |= {"relevance": Slot("relevance")} if self.task.has_relevance else {}
        return {**self.task.model.slots_for(self._steps), **test}

    def settable(self) -> list[str]:
        """Every dotted key that means something here."""
        keys = list(self.slots)
        for step, slot in self.slots.items():
            node = self.node.mapping().get(step, self.node.holding(None))
            if node.value is not None or slot.is_always_filled:
                keys += [f"{step}.{name}" for name in defaults(component_class(slot, node))]
            if isinstance(slot.holds, str):
                keys.append(f"{step}.name")
        return keys

    def changed(self, key: str, value: Node) -> Self | None:
        """With one setting laid over it, or None if it has no such step or parameter."""
        own, steps = key.removeprefix(f"pipelines.{self.name}."), self.task.model.keys()
        key = own if own.split(".")[0] in steps else key
        step, _, parameter = key.partition(".")
        if parameter and step in TEST_KEYS[1:] and self.task.has_relevance:
            if step == "protocol" and parameter not in defaults(self.task.protocol):
                key = f"relevance.{parameter}"  # a rule's settings may stand under `protocol` too
            if key.startswith("relevance.") and (named := self._with_rule_for(parameter, value)):
                return named.changed(key, value)
        # Whole steps come first, so that a broken one can be replaced.
        if key not in (*steps, *TEST_KEYS[:2]) and not self._has(key):
            return None
        if key == "dataset":
            value = named_dataset(value, view_wanted(self.node.mapping()))
        change = self.node.holding(value.nested(key.split(".")).value)
        return attrs.evolve(self, node=merge(self.node, change))

    def _has(self, key: str) -> bool:
        """Also ``a__b`` of an estimator that holds others, as a scikit-learn pipeline does."""
        if ".".join(key.split(".")[:2]) in self.settable():
            return True
        step, _, parameter = key.partition(".")
        is_held = "__" in parameter and self.node.mapping().get(step, Node(None, "")).value
        return bool(is_held) and parameter in self.spec(step).create().get_params()

    def _with_rule_for(self, parameter: str, value: Node) -> Self | None:
        """Where no rule of relevance is named yet, a setting picks the first that has it."""
        if self.node.mapping().get("relevance", value.holding(None)).value is None:
            for name in map(value.holding, catalog().names("relevance")):
                if parameter in defaults(component_class(Slot("relevance"), name)):
                    return self.changed("relevance", name)
        return None

    def spec(self, key: str) -> ComponentSpec:
        return component_spec(self.slots[key], self.node.mapping()[key])

    def pipeline(self) -> PipelineSpec:
        return self.task.model.checked_spec(self.name, self._steps)

    def cell(self) -> Cell:
        dataset, protocol = self.spec("dataset"), self.spec("protocol")
        rule = self.node.mapping().get("relevance")
        relevance = self.spec("relevance") if rule and rule.value is not None else None
        training = None
        if protocol.params.get("training"):
            named = self.node.mapping()["protocol"].mapping()["training"]
            training = component_spec(self.slots["dataset"], named_dataset(named))
        pipeline = self.pipeline()
        return Cell(self.task, pipeline, dataset, protocol, self.axes, (), relevance, training)


def standalone(registry: Registry, pipeline: str, dataset: Any, settings: Settings) -> Setup:
    """A pipeline outside any experiment. Data that is already in memory gets no step."""
    entry, nothing = registry.entry("pipelines", Node(pipeline, "")), Node(None, "")
    task = task_of(entry)
    source = (
        nothing
        if dataset is None or isinstance(dataset, task.data)
        else named_dataset(setting_node("dataset", dataset, ""), view_wanted(entry.mapping()))
    )
    setup = Setup.of(pipeline, task, entry, {"dataset": source})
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

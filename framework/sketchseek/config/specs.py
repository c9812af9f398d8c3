"""Checked, filled-in descriptions of components and pipelines."""

import json
from collections.abc import Mapping
from typing import Any

import attrs

from sketchseek.components.base import Component
from sketchseek.components.discovery import catalog
from sketchseek.components.factory import instantiate
from sketchseek.components.parameters import defaults
from sketchseek.config.nodes import Node, spelled_out
from sketchseek.errors import ConfigError, ParameterError, PluginError


@attrs.frozen
class Slot:
    """A place in a pipeline: for any component of a kind, or for the settings of one class."""

    holds: str | type
    required: bool = False


@attrs.frozen
class ComponentSpec:
    """A class with valid parameters. Equal specs build equal components."""

    cls: type
    name: str | None
    params: Mapping[str, Any] = attrs.field(
        eq=lambda p: json.dumps(p, sort_keys=True, default=repr)
    )

    def create(self) -> Any:
        return self.cls(**self.params)

    def plain(self) -> dict[str, Any]:
        return {**({"name": self.name} if self.name else {}), **self.params}


@attrs.frozen
class PipelineSpec:
    """The components of a pipeline by step. A step that is not used is missing."""

    name: str
    steps: Mapping[str, ComponentSpec]

    def plain(self) -> dict[str, Any]:
        return {step: spec.plain() for step, spec in self.steps.items()}

    def key(self, *steps: str) -> tuple[ComponentSpec | None, ...]:
        """Equal for pipelines that can share the work of these steps."""
        return tuple(self.steps.get(step) for step in steps)


def component_class(slot: Slot, node: Node) -> type:
    """The class that a node names, whatever its parameters."""
    if isinstance(slot.holds, type):
        return slot.holds
    name = spelled_out(node).mapping().get("name")
    if name is None:
        choices = ", ".join(catalog().names(slot.holds))
        raise node.error(f"needs the `name` of a {slot.holds}: {choices}")
    text = name.text()
    try:
        return catalog().resolve(slot.holds, text)
    except (ConfigError, PluginError) as error:
        raise name.error(error) from error


def component_spec(slot: Slot, node: Node) -> ComponentSpec:
    cls = component_class(slot, node)
    named = isinstance(slot.holds, str)
    given = (spelled_out(node) if named else node).mapping()
    name = given.pop("name").text() if named else None
    params = {
        key: str(value.path()) if key == "path" and value.value is not None else value.plain()
        for key, value in given.items()
    }
    if "random_state" in defaults(cls) and defaults(cls)["random_state"] is None:
        params.setdefault("random_state", 0)
    try:
        instance = instantiate(cls, params)
    except ParameterError as error:
        if error.parameter in given:
            raise given[error.parameter].error(error.problem) from error
        raise node.error(error) from error
    # A foreign estimator's defaults belong to its version, so only ours are written down.
    if isinstance(instance, Component):
        params = {key: getattr(instance, key) for key in defaults(cls)}
    return ComponentSpec(cls, name, params)


def pipeline_spec(name: str, node: Node, slots: Mapping[str, Slot]) -> PipelineSpec:
    given = node.mapping([*slots, "description"])
    steps = {}
    for step, slot in slots.items():
        value = given.get(step, node.holding(None))
        if value.value is not None or isinstance(slot.holds, type):
            steps[step] = component_spec(slot, value)
        elif slot.required:
            choices = ", ".join(catalog().names(slot.holds))
            raise value.error(f"needs a `{step}`: {choices}")
    return PipelineSpec(name, steps)

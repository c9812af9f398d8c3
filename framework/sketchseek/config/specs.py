"""Checked, filled-in descriptions of components and pipelines."""

import json
from collections.abc import Mapping
from typing import Any, Self

import attrs
import numpy as np
from sklearn.base import clone

from sketchseek.components.base import Component
from sketchseek.components.discovery import Registration, catalog
from sketchseek.components.factory import instantiate
from sketchseek.components.parameters import defaults
from sketchseek.config.nodes import Node, is_estimator, spelled_out
from sketchseek.errors import ConfigError, ParameterError, PluginError, unknown


@attrs.frozen
class Slot:
    """A place in a pipeline: for any component of a kind, or for the settings of one class.

    ``default`` names the component that fills it where a pipeline names none.
    """

    holds: str | type
    required: bool = False
    default: str | None = None

    @property
    def is_always_filled(self) -> bool:
        return isinstance(self.holds, type) or self.default is not None

    def entries(self, node: Node) -> dict[str, Node]:
        """The name of the component that a node puts here, and its parameters."""
        named = {"name": node.holding(self.default)} if self.default else {}
        return named | spelled_out(node).mapping()


def _comparable(params: Mapping[str, Any]) -> str:
    """An object that JSON cannot hold equals only itself."""
    return str(sorted((key, as_json(value) or id(value)) for key, value in params.items()))


def as_json(value: Any) -> str | None:
    try:
        return json.dumps(value, sort_keys=True, default=np.generic.item)
    except TypeError:
        return None


@attrs.frozen
class ComponentSpec:
    """A class with valid parameters. Equal specs build equal components.

    As in scikit-learn, the parameter ``a__b`` is ``b`` of the estimator that is held as ``a``.
    """

    cls: type
    name: str | None
    params: Mapping[str, Any] = attrs.field(eq=_comparable)

    def create(self) -> Any:
        """Each call gives a component of its own, down to the estimators that it holds."""
        own = {key: _unshared(value) for key, value in self.params.items() if "__" not in key}
        instance = self.cls(**own)
        inner = {key: _unshared(value) for key, value in self.params.items() if "__" in key}
        return instance.set_params(**inner) if inner else instance

    def reseeded(self, parameter: str, by: int) -> Self:
        """With ``by`` added to a seed of that name, in the estimators that it holds as well."""
        seeds = {k: v for k, v in self.params.items() if k.rpartition("__")[2] == parameter}
        shifted = {k: (seed + by) % 2**32 for k, seed in seeds.items() if isinstance(seed, int)}
        return attrs.evolve(self, params={**self.params, **shifted})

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


def _unshared(value: Any) -> Any:
    is_holder = is_estimator(value) or isinstance(value, list | tuple | dict)
    return clone(value, safe=False) if is_holder else value


def component_class(slot: Slot, node: Node) -> type:
    """The class that a node names, whatever its parameters."""
    if isinstance(slot.holds, type):
        return slot.holds
    name = slot.entries(node).get("name")
    if name is None:
        choices = ", ".join(catalog().names(slot.holds))
        raise node.error(f"needs the `name` of a {slot.holds}: {choices}")
    text = None if isinstance(name.value, type) else name.text()
    try:
        if text is None:
            methods = catalog().methods(slot.holds)
            return Registration(slot.holds, name.value.__name__, name.value, "", methods).load()
        return catalog().resolve(slot.holds, text)
    except (ConfigError, PluginError) as error:
        raise name.error(error) from error


def component_spec(slot: Slot, node: Node) -> ComponentSpec:
    cls = component_class(slot, node)
    is_named = isinstance(slot.holds, str)
    given = slot.entries(node) if is_named or isinstance(node.value, cls) else node.mapping()
    name = given.pop("name").value if is_named or isinstance(node.value, cls) else None
    if isinstance(name, type):
        name = catalog().name_of(slot.holds, cls) if isinstance(slot.holds, str) else None
        given = {k: v for k, v in given.items() if v.plain() is not defaults(cls).get(k, ...)}
    paths = cls.paths if issubclass(cls, Component) else Component.paths
    params = {
        key: str(value.path()) if key in paths and value.value is not None else value.plain()
        for key, value in given.items()
    }
    inner = {key: params.pop(key) for key in given if "__" in key}
    if defaults(cls).get("random_state", 0) is None and params.get("random_state") is None:
        params["random_state"] = 0
    try:
        instance = instantiate(cls, params)
        held = instance.get_params() if inner or as_json(params) is None else {}
        for key in inner.keys() - held.keys():
            raise ParameterError(key, unknown("parameter", key, held))
    except ParameterError as error:
        if error.parameter in given:
            raise given[error.parameter].error(error.problem) from error
        raise node.error(error) from error
    # A foreign estimator's defaults belong to its version, so only ours are written down.
    if isinstance(instance, Component):
        params = {key: getattr(instance, key) for key in defaults(cls)}
    seeds = {key: seed or 0 for key, seed in held.items() if key.endswith("__random_state")}
    return ComponentSpec(cls, name, params | seeds | inner)


def pipeline_spec(name: str, node: Node, slots: Mapping[str, Slot]) -> PipelineSpec:
    given = node.mapping([*slots, "description"])
    steps = {}
    for step, slot in slots.items():
        value = given.get(step, node.holding(None))
        if value.value is not None or slot.is_always_filled:
            steps[step] = component_spec(slot, value)
        elif slot.required:
            choices = ", ".join(catalog().names(str(slot.holds)))
            raise value.error(f"needs a `{step}`: {choices}")
    return PipelineSpec(name, steps)

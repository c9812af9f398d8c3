"""Describe the installed components."""

import inspect
from typing import Any

import attrs

from sketchseek.components.discovery import Registration, catalog
from sketchseek.components.parameters import REQUIRED, defaults
from sketchseek.errors import PluginError


@attrs.frozen
class ComponentInfo:
    """One installed component. If it cannot be loaded, ``error`` says why."""

    kind: str
    name: str
    plugin: str
    summary: str = ""
    parameters: dict[str, Any] = attrs.Factory(dict)
    error: str | None = None


def plugins() -> list[ComponentInfo]:
    """Every registered component, by kind and name."""
    kinds = list(catalog().kinds)
    registered = sorted(catalog().components.values(), key=lambda r: (kinds.index(r.kind), r.name))
    return [_describe(registration) for registration in registered]


def plugin_problems() -> list[str]:
    """The plugins that failed to load, and the names that clashed."""
    return list(catalog().problems)


def _describe(registration: Registration) -> ComponentInfo:
    info = ComponentInfo(registration.kind, registration.name, registration.plugin)
    try:
        cls = registration.load()
    except PluginError as error:
        return attrs.evolve(info, error=str(error))
    return attrs.evolve(
        info,
        summary=(inspect.getdoc(cls) or "").partition("\n")[0].replace("``", ""),
        parameters={k: "(required)" if v is REQUIRED else v for k, v in defaults(cls).items()},
    )

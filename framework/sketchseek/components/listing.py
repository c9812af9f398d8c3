"""Describe the installed components."""

import inspect
from typing import Any

import attrs

from sketchseek.components.discovery import KINDS, Registration, catalog
from sketchseek.components.parameters import REQUIRED, defaults
from sketchseek.components.reading import read_class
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
    registered = sorted(
        catalog().components.values(), key=lambda r: (list(KINDS).index(r.kind), r.name)
    )
    return [_describe(registration) for registration in registered]


def plugin_problems() -> list[str]:
    """The plugins that failed to load, and the names that clashed."""
    return list(catalog().problems)


def _describe(registration: Registration) -> ComponentInfo:
    info, target = (
        ComponentInfo(registration.kind, registration.name, registration.plugin),
        registration.target,
    )
    if isinstance(target, str) and target.startswith("sketchseek_plugins."):
        # Importing ours would take seconds. Any other is loaded, to find out whether it is broken.
        text, parameters = read_class(target)
    else:
        try:
            cls = registration.load()
        except PluginError as error:
            return attrs.evolve(info, error=str(error))
        text, parameters = inspect.getdoc(cls) or "", dict(defaults(cls))
    return attrs.evolve(
        info,
        summary=text.partition("\n")[0].replace("``", ""),
        parameters={k: "(required)" if v is REQUIRED else v for k, v in parameters.items()},
    )

"""The hooks that a plugin module can implement."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pluggy

PROJECT = "sketchseek"

hookimpl = pluggy.HookimplMarker(PROJECT)
_hookspec = pluggy.HookspecMarker(PROJECT)


@_hookspec
def sketchseek_kinds(register: Callable[[str, Sequence[str]], None]) -> None:
    """Call ``register(kind, methods)`` for each new kind of component, which any plugin can fill.

    ``methods`` are the names that a class of that kind must have.
    """


@_hookspec
def sketchseek_extras(register: Callable[[str, Sequence[str], str], None]) -> None:
    """Call ``register(extra, modules, advice)`` for each optional group of dependencies.

    The extra is there if its ``modules`` are. ``advice`` tells a user how to install it.
    """


@_hookspec
def sketchseek_components(register: Callable[[str, str, type | str], None]) -> None:
    """Call ``register(kind, name, cls)`` once for each component.

    ``cls`` may be a ``"module:Class"`` string, which is imported only when the component is used.
    """


@_hookspec
def sketchseek_registries(register: Callable[[Path], None]) -> None:
    """Call ``register(path)`` once for each YAML file of pipelines and experiments."""


@_hookspec
def sketchseek_models(register: Callable[..., None]) -> None:
    """Call ``register(task, path, extra=None)`` once for each fitted model, the best first.

    ``task`` is "recognition" or "retrieval". The first whose extra is installed is the default.
    """

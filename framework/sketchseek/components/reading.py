"""Read a component's summary and defaults from its source, importing nothing."""

import ast
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from sketchseek.components.parameters import REQUIRED


def read_class(target: str) -> tuple[str, dict[str, Any]]:
    """The docstring and parameters of a ``"module:Class"`` whose defaults are all literals."""
    module, _, name = target.partition(":")
    found = _find(module, name)
    assert found is not None
    return ast.get_docstring(found[1]) or "", _defaults(*found)


def _defaults(module: str, definition: ast.ClassDef) -> dict[str, Any]:
    defaults: dict[str, Any] = {}
    for base in reversed(definition.bases):
        if isinstance(base, ast.Name) and (found := _find(module, base.id)):
            defaults |= _defaults(*found)
    for line in definition.body:
        if isinstance(line, ast.AnnAssign) and "ClassVar" not in ast.unparse(line.annotation):
            name = ast.unparse(line.target)
            defaults.pop(name, None)
            defaults[name] = ast.literal_eval(line.value) if line.value else REQUIRED
    return defaults


def _find(module: str, name: str) -> tuple[str, ast.ClassDef] | None:
    """Follow imports to the definition, as long as they stay in our own packages."""
    module = "sketchseek.__init__" if module == "sketchseek" else module
    for line in _source(module):
        if isinstance(line, ast.ClassDef) and line.name == name:
            return module, line
        if isinstance(line, ast.ImportFrom) and name in [alias.name for alias in line.names]:
            origin = resolve_name("." * line.level + (line.module or ""), module.rpartition(".")[0])
            return _find(origin, name) if origin.startswith("sketchseek") else None
    return None


@cache
def _source(module: str) -> list[ast.stmt]:
    package, *rest = module.split(".")
    return ast.parse(
        Path(sys.modules[package].__path__[0], *rest).with_suffix(".py").read_bytes()
    ).body

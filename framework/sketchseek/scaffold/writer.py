"""Write a new plugin package."""

import os
import re
from pathlib import Path
from string import Template

from sketchseek.components.discovery import catalog
from sketchseek.config.registry import registry_names
from sketchseek.errors import ConfigError

_TEMPLATES = Path(__file__).with_name("templates")


def new_plugin(kind: str, name: str, *, out: str | os.PathLike[str] | None = None) -> Path:
    """Write a package with one working component, its test and an experiment; give its folder."""
    methods = catalog().methods(kind)
    if not (_TEMPLATES / f"{kind}.txt").is_file():
        raise ConfigError(
            f"the kind {kind!r} has no template. Write a Component with the methods "
            f"{', '.join(methods)}, and register it as any other."
        )
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name) or name in ("null", "true", "false"):
        raise ConfigError(f"{name!r}: a name is lower-case words with hyphens, as in my-{kind}")
    if any(name in names for names in (catalog().names(kind), *registry_names().values())):
        raise ConfigError(f"{name!r}: is already the name of a {kind}, pipeline or experiment")
    folder = Path(out or f"sketchseek-{name}").expanduser()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ConfigError(f"{folder}: exists and is left alone; choose another with --out")
    package = f"sketchseek_{name.replace('-', '_')}"
    words = {"kind": kind, "name": name, "package": package, "cls": name.title().replace("-", "")}

    def filled(template: str) -> str:
        return Template((_TEMPLATES / f"{template}.txt").read_text("utf-8")).substitute(words)

    component, registry = filled(kind).split("---\n")
    files = {
        "pyproject.toml": filled("pyproject"),
        f"{package}/__init__.py": filled("hooks"),
        f"{package}/{kind}.py": component,
        f"{package}/registry.yaml": registry,
        f"tests/test_{kind}.py": filled("test"),
    }
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    return folder

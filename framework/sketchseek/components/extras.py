"""Optional groups of dependencies, which are imported only when they are used."""

from importlib.util import find_spec

from sketchseek.errors import ConfigError

_MODULES = {"deep": ("torch", "transformers"), "cluster": ("distributed",)}


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require_extra(extra: str, user: str) -> None:
    if not has_extra(extra):
        raise ConfigError(
            f"{user} needs the extra {extra!r}. In a clone, run: pip install '.[{extra}]'"
        )

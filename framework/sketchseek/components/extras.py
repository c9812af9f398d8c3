"""Optional groups of dependencies, which are imported only when they are used."""

from importlib.util import find_spec

from sketchseek.components.discovery import catalog
from sketchseek.errors import ConfigError, PluginError, unknown


def has_extra(extra: str) -> bool:
    if extra not in catalog().extras:
        raise PluginError(unknown("extra", extra, catalog().extras))
    return all(map(find_spec, catalog().extras[extra][0]))


def require_extra(extra: str, user: str) -> None:
    """Tell how to install an extra that a plugin has declared, if ``user`` would miss it."""
    if not has_extra(extra):
        raise ConfigError(f"{user} needs the extra {extra!r}. {catalog().extras[extra][1]}")

"""The fitted models that plugins bring."""

import os
from pathlib import Path

from sketchseek.components.discovery import catalog
from sketchseek.components.extras import has_extra, require_extra
from sketchseek.errors import ModelError


def find_model(task: str, wanted: str | os.PathLike[str] | None) -> Path:
    """A file, or else a shipped model by name; with None, the first that can run here."""
    shipped = [model for model in catalog().models if model.task == task]
    if wanted is None:
        for model in shipped:
            if model.extra is None or has_extra(model.extra):
                return model.path
        raise ModelError(f"no plugin brings a model for {task}; `sketchseek train` makes one")
    path = Path(wanted).expanduser()
    if path.is_file():
        return path
    for model in shipped:
        if model.path.stem == os.fspath(wanted):
            if model.extra:
                require_extra(model.extra, f"the model {model.path.stem!r}")
            return model.path
    names = ", ".join(model.path.stem for model in shipped) or "none"
    raise ModelError(f"{path}: no such model file; `sketchseek train` makes one. Shipped: {names}")

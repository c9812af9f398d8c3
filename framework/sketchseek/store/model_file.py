"""Read and write the model file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
from attrs.validators import instance_of

from sketchseek.errors import ModelError
from sketchseek.runtime.atomic import atomic_write, unwritable_reason
from sketchseek.store.archive import ArchiveFormat, version_advice

_FORMAT = ArchiveFormat("model", 2, ModelError)
# The manifest's own keys, beside the state. docs/data.md describes them.
_HEADER = ("task", "pipeline", "trained_on", "config")


@attrs.frozen
class StoredModel:
    """The content of a model file."""

    task: str = attrs.field(validator=instance_of(str))
    pipeline: str = attrs.field(validator=instance_of(str))
    trained_on: str = attrs.field(validator=instance_of(str))
    config: Mapping[str, Any] = attrs.field(validator=instance_of(dict))
    state: Mapping[str, Any] = attrs.field(validator=instance_of(dict))
    #: What to tell a user if its components cannot be put together again.
    advice: str = ""


def check_destination(path: Path) -> None:
    """Refuse to replace anything but an earlier model."""
    if path.is_dir():
        raise ModelError(f"{path}: is a folder; a model is one file, such as {path / 'my.model'}")
    if reason := unwritable_reason(path):
        raise ModelError(f"{path}: {reason}")
    if path.exists() and path.stat().st_size:
        try:
            _FORMAT.read(path, with_state=False)
        except ModelError as error:
            raise ModelError(f"{path}: exists and is not a model, so it is left alone") from error


def write_model(model: StoredModel, path: Path) -> None:
    check_destination(path)
    header = {key: getattr(model, key) for key in _HEADER}
    try:
        with atomic_write(path) as file:
            _FORMAT.write(file, header, model.state)
    except OSError as error:
        raise ModelError(f"{path}: cannot be written: {error.strerror}") from error


def read_model(path: Path) -> StoredModel:
    if not path.is_file():
        raise ModelError(f"{path}: no such model file; `sketchseek train` makes one")
    content = _FORMAT.read(path)
    try:
        state = content["state"]
        if content["format_version"] == 1 and content["task"] == "retrieval":
            state = {**state, "representation": state["names"]}  # which was not yet a step
        header = {key: content[key] for key in _HEADER}
        return StoredModel(**header, state=state, advice=version_advice(content))
    except (KeyError, TypeError) as error:
        raise ModelError(f"{path}: is damaged: {error.args[0]}") from error

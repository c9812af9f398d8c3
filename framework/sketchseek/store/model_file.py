"""Read and write the model file: a zip of ``manifest.json`` and ``.npy`` parts."""

import json
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from sketchseek.errors import ModelError
from sketchseek.runtime.atomic import atomic_write, unwritable_reason
from sketchseek.store.state import decode, encode

FORMAT = "sketchseek-model"
FORMAT_VERSION = 1
_MANIFEST = "manifest.json"


@attrs.frozen
class StoredModel:
    """The content of a model file."""

    task: str
    pipeline: str
    trained_on: str
    config: Mapping[str, Any]
    state: Mapping[str, Any]


def check_destination(path: Path) -> None:
    """Refuse to replace anything but an earlier model."""
    if path.is_dir():
        raise ModelError(f"{path}: is a folder; a model is one file, such as {path / 'my.model'}")
    if path.exists() and path.stat().st_size:
        try:
            with zipfile.ZipFile(path) as archive:
                _manifest(archive)
        except (zipfile.BadZipFile, LookupError, ValueError) as error:
            raise ModelError(f"{path}: exists and is not a model, so it is left alone") from error
    if reason := unwritable_reason(path):
        raise ModelError(f"{path}: {reason}")


def write_model(model: StoredModel, path: Path) -> None:
    check_destination(path)
    parts: dict[str, bytes | np.ndarray] = {}
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": f"sketchseek {version('sketchseek')}",
        **attrs.asdict(model, recurse=False),
        "state": encode(dict(model.state), "state", parts),
    }
    parts[_MANIFEST] = json.dumps(manifest, indent=1).encode()
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                if isinstance(part, bytes):
                    member.write(part)
                else:
                    np.lib.format.write_array(member, part, allow_pickle=False)


def read_model(path: Path) -> StoredModel:
    if not path.is_file():
        raise ModelError(f"{path}: no such model file; `sketchseek train` makes one")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _manifest(archive)
            if manifest["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"has format version {manifest['format_version']}, and this release reads "
                    f"up to {FORMAT_VERSION}. Upgrade sketchseek."
                )
            manifest["state"] = decode(manifest["state"], archive.read)
            return StoredModel(**{key: manifest[key] for key in attrs.fields_dict(StoredModel)})
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from error
    except Exception as error:  # damage can surface from zipfile, json, numpy or skops
        raise ModelError(f"{path}: is damaged, or is not a sketchseek model: {error}") from error


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    manifest = json.loads(archive.read(_MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError("its manifest is of another format")
    return manifest

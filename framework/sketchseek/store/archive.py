"""The zip of ``manifest.json`` and ``.npy`` parts that holds a model, a cache entry or a run."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO
lazy from importlib.metadata import version

import attrs
import numpy as np
import sklearn

from sketchseek.errors import ModelError, SketchseekError
from sketchseek.store.state import decode, encode

_MANIFEST = "manifest.json"
# Only small archives are deflated: a large one would be slow to open, or could be a zip bomb.
_MAX_DEFLATED_BYTES = 40_000_000


@attrs.frozen
class ArchiveFormat:
    """One use of the archive. ``error`` is raised for a file that cannot be read."""

    name: str
    version: int
    error: type[SketchseekError]
    deflate: bool = True

    def write(self, file: BinaryIO, header: Mapping[str, Any], state: Any) -> None:
        """``header`` is plain JSON, which can be read without the state."""
        parts: dict[str, bytes | np.ndarray] = {}
        manifest = {
            "format": f"sketchseek-{self.name}",
            "format_version": self.version,
            "written_by": f"sketchseek {version('sketchseek')}",
            "scikit-learn": sklearn.__version__,
            **header,
            "state": encode(state, "state", parts),
        }
        try:
            parts[_MANIFEST] = json.dumps(manifest, indent=1).encode()
        except TypeError as error:
            raise ModelError(f"a setting cannot be saved: {error}") from error
        size = sum(200 + (len(p) if isinstance(p, bytes) else p.nbytes) for p in parts.values())
        deflate = self.deflate and size < _MAX_DEFLATED_BYTES
        archive = zipfile.ZipFile(file, "w")
        try:
            for name, part in parts.items():
                # A bare ZipInfo has a fixed date, so the same content gives the same bytes.
                info = zipfile.ZipInfo(name)
                info.compress_type = zipfile.ZIP_DEFLATED if deflate else zipfile.ZIP_STORED
                with archive.open(info, "w", force_zip64=True) as member:
                    if isinstance(part, bytes):
                        member.write(part)
                    else:
                        np.lib.format.write_array(member, part, allow_pickle=False)
            archive.close()
        finally:
            archive.fp = None  # closing a half-written zip can fail, which would hide the cause

    def read(self, path: Path, *, with_state: bool = True) -> dict[str, Any]:
        """The header, and the state under ``"state"``."""
        manifest: Any = None
        try:
            with zipfile.ZipFile(path) as archive:
                expanded = sum(member.file_size for member in archive.infolist())
                if expanded > max(path.stat().st_size, _MAX_DEFLATED_BYTES):
                    raise ValueError(f"it would expand to {expanded:,} bytes")
                manifest = json.loads(archive.read(_MANIFEST))
                if manifest["format"] != f"sketchseek-{self.name}":
                    raise ValueError("its manifest is of another format")
                if with_state and manifest["format_version"] > self.version:
                    raise ModelError(
                        f"has format version {manifest['format_version']}, and this release reads "
                        f"up to {self.version}. Upgrade sketchseek."
                    )
                state = decode(manifest["state"], archive.read) if with_state else None
                return {**manifest, "state": state}
        except ModelError as error:
            raise self.error(f"{path}: {error}{version_advice(manifest)}") from error
        except Exception as error:  # damage can surface from zipfile, json, numpy or skops
            problem = f"is damaged, or is not a sketchseek {self.name}: {error}"
            raise self.error(f"{path}: {problem}{version_advice(manifest)}") from error


def version_advice(manifest: Any) -> str:
    """What to add to an error, as scikit-learn's estimators may open only in their version."""
    written = manifest.get("scikit-learn") if isinstance(manifest, dict) else None
    if written in (None, sklearn.__version__):
        return ""
    return (
        f"\nIt was written with scikit-learn {written}, and this is {sklearn.__version__}. "
        "If it holds estimators of scikit-learn, install that version or train it again."
    )

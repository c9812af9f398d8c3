"""Find a checkpoint's files on this machine, or download them."""

import hashlib
import json
import threading
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from safetensors import SafetensorError, safe_open
lazy from huggingface_hub.constants import HF_HUB_CACHE
lazy from tqdm import tqdm

from sketchseek import Array, ModelError, find_data, progress, say_once

from .. import hub

WEIGHTS = "model.safetensors"
_downloading = threading.Lock()


@attrs.frozen(eq=False)
class Release:
    """One revision of a checkpoint on the hub, with the size of each file that is needed."""

    name: str
    revision: str
    sizes: Mapping[str, int]

    def is_in(self, folder: Path) -> bool:
        files = {folder / name: size for name, size in self.sizes.items()}
        return all(file.is_file() and file.stat().st_size == size for file, size in files.items())

    def folder(self) -> Path:
        """The user's own copy, else the hub's cache. Only a missing file causes a connection."""
        short = self.name.rpartition("/")[2]
        if own := find_data(short):
            if not self.is_in(own):
                raise ModelError(f"{own}: is not a whole copy of {self.name}. {self._advice}")
            return own
        cached = Path(HF_HUB_CACHE).joinpath(
            f"models--{self.name.replace('/', '--')}", "snapshots", self.revision
        )
        with _downloading:
            if not self.is_in(cached):
                self._download(cached)
        return cached

    @property
    def _advice(self) -> str:
        return (
            f"To supply it yourself, put {', '.join(self.sizes)} from "
            f"https://huggingface.co/{self.name}/tree/{self.revision} in a folder named "
            f"{self.name.rpartition('/')[2]}, and set SKETCHSEEK_DATA to the folder that holds it."
        )

    def _download(self, cached: Path) -> None:
        total = sum(self.sizes.values())
        say_once(f"Downloading {self.name} ({total / 1e9:.1f} GB). That happens only once.")
        try:
            with progress(f"Downloading {self.name}", total) as advance:
                for name, size in self.sizes.items():
                    file = cached / name
                    hub.client().hf_hub_download(
                        self.name,
                        name,
                        revision=self.revision,
                        token=False,
                        force_download=file.exists() and file.stat().st_size != size,
                        tqdm_class=_reporting_to(advance),
                    )
        except Exception as error:  # the hub's client raises those of three transports
            raise ModelError(
                f"{self.name} could not be downloaded: {error}\n{self._advice}"
            ) from error
        if not self.is_in(cached):
            raise ModelError(f"{cached}: the download has files of other sizes. {self._advice}")


def _reporting_to(advance: Callable[[int], None]) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})

        def update(self, n: int = 1) -> None:
            advance(n)

    return Bar


@attrs.frozen(slots=False)
class Checkpoint:
    """A folder as transformers saves it."""

    folder: Path

    @cached_property
    def key(self) -> str:
        """Changes with any of its files, for naming what is built from them."""
        files = sorted(file for file in self.folder.iterdir() if file.is_file())
        stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]

    def settings(self, name: str) -> Any:
        try:
            return json.loads((self.folder / name).read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"{self.folder / name}: cannot be read: {error}") from error

    def __contains__(self, name: str) -> bool:
        return name in self._open().keys()  # noqa: SIM118

    def __getitem__(self, name: str) -> Array:
        # Opened for each tensor, or the pages of the whole file would pile up in memory.
        return np.asarray(self._slice(name)[:], np.float32)

    def rows(self, name: str, positions: list[int]) -> Array:
        """A few rows of a table that may be too large to load."""
        table = self._slice(name)
        found = {row: table[row : row + 1] for row in set(positions)}
        return np.concatenate([found[row] for row in positions], dtype=np.float32)

    def shape(self, name: str) -> list[int]:
        return list(self._slice(name).get_shape())

    def _slice(self, name: str) -> Any:
        try:
            return self._open().get_slice(name)
        except SafetensorError as error:
            raise ModelError(f"{self.folder}: is another kind of network: {error}") from error

    def _open(self) -> Any:
        try:
            return safe_open(self.folder / WEIGHTS, "np")
        except (OSError, SafetensorError) as error:
            raise ModelError(f"{self.folder / WEIGHTS}: cannot be read: {error}") from error


def changing_folders(checkpoint: str, release: Release) -> list[Path]:
    """A release never changes, but cached work must follow the content of a user's folder."""
    return [] if checkpoint == release.name else [locate(checkpoint, release).folder]


@cache
def locate(checkpoint: str, release: Release) -> Checkpoint:
    """``checkpoint`` is the name of the release, or a folder with a network of its design."""
    if checkpoint == release.name:
        return Checkpoint(release.folder())
    folder = Path(checkpoint).expanduser()
    if not folder.is_dir():
        raise ModelError(f"the checkpoint {checkpoint!r} is neither {release.name} nor a folder")
    return Checkpoint(folder)

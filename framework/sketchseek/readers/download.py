"""Find a named data set on this machine, or download it."""

import os
import shutil
import tarfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import accumulate
from pathlib import Path

import platformdirs

from sketchseek.errors import InputError
from sketchseek.readers.source import check_expansion
from sketchseek.runtime.progress import progress

DATA_VARIABLE = "SKETCHSEEK_DATA"
# A live download gives up after far less silence than this.
_ABANDONED_SECONDS = 600


def find_data(name: str, suffix: str = ".zip") -> Path | None:
    """``NAME/`` or ``NAME.zip`` in the folder ``$SKETCHSEEK_DATA``, if it is there."""
    folder = os.environ.get(DATA_VARIABLE)
    return find_folder_or_zip(Path(folder).expanduser() / name, suffix) if folder else None


def find_folder_or_zip(stem: Path, suffix: str = ".zip") -> Path | None:
    archive = stem.with_name(stem.name + suffix)
    return stem if stem.is_dir() else archive if archive.is_file() else None


def download(dataset: str, url: str, checksum: str | None) -> Path:
    """Fetch one file of a data set into the user's cache, unless it is there already.

    ``checksum`` is ``"md5:..."`` or ``"sha256:..."``. A file that fails it is not kept. A tar is
    unpacked, and its folder is given.
    """
    import pooch

    folder = platformdirs.user_cache_path("sketchseek") / dataset
    filename = url.rsplit("/", 1)[-1]
    is_tar, unpacked = filename.endswith(".tar"), folder / filename.removesuffix(".tar")
    if is_tar and unpacked.is_dir():
        return unpacked
    try:
        _remove_leftovers(folder)
        with ExitStack() as stack:
            downloader = pooch.HTTPDownloader(_Bar(f"Downloading {filename}", stack), 2**16)
            pooch.get_logger().setLevel("WARNING")
            path = Path(pooch.retrieve(url, checksum, filename, folder, downloader=downloader))
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {dataset!r} from {url}: {error}\n"
            f"Put a copy of that file at {folder / filename}, or set {DATA_VARIABLE} to a folder "
            f"that holds {dataset}/ or {dataset}.zip."
        ) from error
    return _unpack(path, unpacked) if is_tar else path


def _remove_leftovers(folder: Path) -> None:
    """A killed download leaves pooch's temporary file, which may be gigabytes."""
    for path in folder.glob("tmp????????"):
        with suppress(FileNotFoundError):  # another download has just finished with it
            if not path.suffix and time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


def _unpack(archive: Path, folder: Path) -> Path:
    """Pooch's own unpacking would trust a folder that an interrupted run left half full."""
    partial = archive.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        with progress(f"Unpacking {archive.name}"), tarfile.open(archive) as tar:
            for unpacked_bytes in accumulate(member.size for member in tar):
                check_expansion(archive, unpacked_bytes)
            tar.extractall(partial, filter="data")
        return partial.rename(folder)
    except (OSError, EOFError, tarfile.TarError) as error:
        raise InputError(f"{archive}: cannot be unpacked: {error}") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


class _Bar:
    """Our progress bar, in the shape that pooch drives. Pooch sets ``total`` first."""

    def __init__(self, label: str, stack: ExitStack) -> None:
        self.total = 0
        self._label, self._stack = label, stack
        self._advance: Callable[[int], None] | None = None

    def update(self, count: int) -> None:
        if self._advance is None:
            self._advance = self._stack.enter_context(progress(self._label, self.total or None))
        self._advance(count)

    def reset(self) -> None:
        """Pooch rewinds the bar to fill it exactly; ours is about to vanish."""

    def close(self) -> None:
        self._stack.close()

"""Find a named data set on this machine, or download it."""

import os
import shutil
import tarfile
import time
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from sketchseek.errors import InputError
from sketchseek.readers.source import File, check_expansion
from sketchseek.runtime.progress import progress

DATA_VARIABLE = "SKETCHSEEK_DATA"
# Work is done in a folder of this prefix, which no download needs for longer than a day.
_SCRATCH, _ABANDONED_SECONDS = "tmp-sketchseek-", 24 * 3600


def find_data(name: str, suffix: str = ".zip") -> Path | None:
    """``NAME/`` or ``NAME.zip`` in the folder ``$SKETCHSEEK_DATA``, if it is there."""
    folder = os.environ.get(DATA_VARIABLE)
    return find_folder_or_zip(Path(folder).expanduser() / name, suffix) if folder else None


def find_folder_or_zip(stem: Path, suffix: str = ".zip") -> Path | None:
    archive = stem.with_name(stem.name + suffix)
    return stem if stem.is_dir() else archive if archive.is_file() else None


def download(dataset: str, url: str, checksum: str | None) -> Path:
    """Fetch one file of a data set into the user's cache, unless it is there already.

    ``checksum`` is ``"md5:..."`` or ``"sha256:..."``. A download that fails it, or that is a web
    page in place of the file, is not kept. A tar is unpacked, and its folder is given.
    """
    folder = platformdirs.user_cache_path("sketchseek") / dataset
    path = folder / url.rsplit("/", 1)[-1]
    is_tar, unpacked = path.suffix == ".tar", path.with_suffix("")
    _remove_leftovers(folder)
    if is_tar and unpacked.is_dir():
        return unpacked
    if path.exists():
        # It may be the user's own copy, so it is never replaced.
        if fault := _fault(path, checksum):
            raise InputError(f"{path}: {fault}. Move it away to download {dataset!r} again.")
    else:
        try:
            _fetch(url, path, checksum)
        except (OSError, ValueError) as error:
            raise InputError(
                f"could not download {dataset!r} from {url}: {error}\n"
                f"Put a copy of that file at {path}, or set {DATA_VARIABLE} to a folder "
                f"that holds {dataset}/ or {dataset}.zip."
            ) from error
    return _unpack(path, unpacked) if is_tar else path


def _fetch(url: str, path: Path, checksum: str | None) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_SCRATCH, dir=path.parent) as scratch, ExitStack() as stack:
        downloader = pooch.HTTPDownloader(_Bar(f"Downloading {path.name}", stack), 2**16)
        fetched = Path(pooch.retrieve(url, None, path.name, scratch, downloader=downloader))
        if fault := _fault(fetched, checksum):
            raise InputError(f"what the server sent {fault}")
        fetched.rename(path)


def _fault(path: Path, checksum: str | None) -> str | None:
    """Why a file is not the one that its name and checksum promise."""
    import pooch

    with path.open("rb") as stream:
        start = stream.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if path.suffix not in (".html", ".xml", ".svg", ".tar") and start.startswith(b"<"):
        return "is a web page, such as a login or an error page"
    is_whole = {".zip": zipfile.is_zipfile, ".tar": tarfile.is_tarfile, ".ndjson": _has_drawings}
    if not (start and is_whole.get(path.suffix, bool)(path)):
        return f"is not a whole {path.suffix} file, and may be a login or an error page"
    if checksum is None:
        return None
    algorithm, _, wanted = checksum.lower().rpartition(":")
    found = pooch.file_hash(str(path), algorithm or "sha256")
    return None if found == wanted else f"has the {algorithm.upper()} hash {found}, not {wanted}"


def _has_drawings(path: Path) -> bool:
    with suppress(InputError):
        return "drawing" in next(File.at(path).read_json_lines())[1]
    return False


def _remove_leftovers(folder: Path) -> None:
    """A killed run leaves its scratch folder, which may hold gigabytes."""
    for scratch in folder.glob(f"{_SCRATCH}*"):
        with suppress(OSError):  # another download has just finished with it
            if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(scratch)


def _unpack(archive: Path, folder: Path) -> Path:
    """Pooch's own unpacking would trust a folder that an interrupted run left half full."""
    try:
        with (
            progress(f"Unpacking {archive.name}"),
            tarfile.open(archive) as tar,
            TemporaryDirectory(prefix=_SCRATCH, dir=folder.parent) as scratch,
        ):
            for unpacked_bytes in accumulate(member.size for member in tar):
                check_expansion(archive, unpacked_bytes)
            tar.extractall(Path(scratch, folder.name), filter="data")
            return Path(scratch, folder.name).rename(folder)
    except (OSError, EOFError, tarfile.TarError) as error:
        raise InputError(f"{archive}: cannot be unpacked: {error}") from error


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

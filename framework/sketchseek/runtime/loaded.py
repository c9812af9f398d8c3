"""The source that a module was loaded from, which an edit since may have taken off the disk.

Python does not record when it loads a module, so we note from time to time which ones it has.
"""

import os
import sys
import time
lazy from pathlib import Path

lazy import psutil

_FIRST_NOTED = time.time()
_last_noted: float | None = None
# For each module, a time at which it was not loaded yet; None for those that came before us.
_absent: dict[str, tuple[object, float | None]] = {}
_sources: dict[str, tuple[object, bytes]] = {}


def note_loaded() -> None:
    """Call this just before loading code, so that all earlier edits are known to be in it."""
    global _last_noted
    now = time.time()
    for name, module in sys.modules.copy().items():
        if name not in _absent or _absent[name][0] is not module:
            is_ours = name.partition(".")[0] == "sketchseek"  # which at first are loading right now
            _absent[name] = module, _last_noted or (now if is_ours else None)
    _last_noted = now


def loaded_source(name: str, file: Path) -> bytes:
    """The content of a module's file, with a unique mark if the loaded code may be older."""
    module = sys.modules.get(name)
    if module is None:
        return file.read_bytes()
    if name not in _sources or _sources[name][0] is not module.__spec__:  # a reload makes a new one
        known, since = _absent.get(name, (None, None))
        since = (since if known is module else _last_noted) or _started()
        source, status = file.read_bytes(), file.stat()
        if (status.st_ctime if os.name == "posix" else status.st_mtime) >= since:
            source += f"\n# {os.urandom(16).hex()}".encode()
        _sources[name] = module.__spec__, source
    return _sources[name][1]


def _started() -> float:
    """The system rounds the time at which a process started down by as much as a second."""
    return min(psutil.Process().create_time() + 1, _FIRST_NOTED)


note_loaded()

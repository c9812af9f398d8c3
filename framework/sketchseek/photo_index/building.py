"""How far an index's writer has come, for other processes to show."""

import os
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import attrs
lazy import psutil

_NAME = "writer.progress"
# The writer's id, when it wrote this and when it began, and the files done and to do.
_RECORD = struct.Struct("<qddqq")
# A pace says little before this.
_SETTLING_SECONDS = 5


@attrs.frozen
class Building:
    done: int
    total: int
    seconds_left: float | None


@contextmanager
def publishing(
    index: Path, total: int, advance: Callable[[int], None]
) -> Iterator[Callable[..., None]]:
    """Give a function like ``advance`` that also tells readers. Call it under the writer's lock."""
    path, began, done = index / _NAME, time.time(), 0

    def advance_both(steps: int = 1) -> None:
        nonlocal done
        done += steps
        advance(steps)
        # Over the last record, so that it is never empty. A full disk is for the index to report.
        with suppress(OSError):
            path.touch()
            with path.open("r+b") as file:
                file.write(_RECORD.pack(os.getpid(), time.time(), began, done, total))

    advance_both(0)
    try:
        yield advance_both
    finally:
        forget_progress(index)


def forget_progress(index: Path) -> None:
    with suppress(OSError):
        (index / _NAME).unlink()


def building(index: Path) -> Building | None:
    """None unless a process of this machine is adding photos. One that was killed is not."""
    try:
        pid, written, began, done, total = _RECORD.unpack((index / _NAME).read_bytes())
        writer = psutil.Process(pid)
        if writer.create_time() > written + 1 or writer.status() == psutil.STATUS_ZOMBIE:
            return None
    except OSError, ValueError, struct.error, psutil.Error:
        return None
    is_paced = done > 0 and written - began >= _SETTLING_SECONDS
    return Building(done, total, (written - began) * (total - done) / done if is_paced else None)

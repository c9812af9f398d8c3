"""Progress bars on stderr. Library calls are silent outside ``show_progress``."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_display: ContextVar[Progress | None] = ContextVar("display", default=None)
_said: dict[Progress, set[str]] = {}

# Where no bar can be drawn, as in a log file, steps that take this long get a line instead.
_SECONDS_WORTH_A_LINE = 2.0
_SECONDS_BETWEEN_LINES = 30.0


@contextmanager
def show_progress() -> Iterator[None]:
    """Draw progress bars for the work done inside the block."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[pace]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    )
    token, _said[display] = _display.set(display), set()
    try:
        with display:
            yield
    finally:
        _display.reset(token)
        del _said[display]


def say_once(message: str) -> None:
    """Print a line above the bars, from any thread."""
    for display, said in list(_said.items()):
        if message not in said:
            said.add(message)
            display.console.out(message, highlight=False)


@contextmanager
def progress(label: str | None, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Show one bar during the block, and give a function that advances it by a number of steps."""
    display = _display.get()
    if display is None or label is None:
        yield lambda steps=1: None
        return
    task = display.add_task(label, total=total, pace="")
    [state] = [each for each in display.tasks if each.id == task]
    started = last_line = time.perf_counter()

    def advance(steps: int = 1) -> None:
        nonlocal last_line
        now, done = time.perf_counter(), int(state.completed) + steps
        pace = _pace(done, total, now - started)
        display.update(task, advance=steps, pace=pace)
        if display.disable and pace and now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            count = f"{done:,} of {total:,}" if total else f"{done:,}"
            display.console.out(f"{label}: {count}, {pace}", highlight=False)

    try:
        yield advance
    finally:
        display.remove_task(task)
    seconds = time.perf_counter() - started
    if display.disable and seconds >= _SECONDS_WORTH_A_LINE:
        display.console.out(f"{label}: {seconds:.0f} s", highlight=False)


def _pace(done: int, total: int | None, seconds: float) -> str:
    """The rate and the time left, once a step has run long enough to tell."""
    if not done or seconds < _SECONDS_WORTH_A_LINE:
        return ""
    rate = done / seconds
    pace = f"{rate:,.1f} a second" if rate >= 1 else f"{1 / rate:,.1f} s each"
    return (
        f"{pace}, {timedelta(seconds=round(max(total - done, 0) / rate))} left" if total else pace
    )

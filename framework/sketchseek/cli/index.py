"""``sketchseek index``."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

import sketchseek
from sketchseek.cli import shared

_TYPES_NAMED = 12


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@shared.index_option
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="MODEL",
    help="A model file or a shipped model.  [default: the index's own, or the best shipped]",
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="GLOB",
    help="Pass over such files and folders, now and in later runs. May be repeated.",
)
@click.option("--reset-excludes", is_flag=True, help="Drop the patterns of earlier runs.")
@shared.plugin_option
@shared.jobs_option
@shared.scheduler_option
def index(folder: Path, index_path: Path, model: Path | None, **options: Any) -> None:
    """Index a folder of photos, or bring its index up to date."""
    with shared.working():
        done = sketchseek.index(folder, index=index_path, model=model, **options)
    if done.model:
        shared.say("\n".join(map(click.wrap_text, done.model.splitlines())))
    for line in skipped_lines(done.skipped):
        shared.say(line)
    if done.left_out:
        shared.say(f"Left out files of other types: {_by_type(done.left_out)}")
    for path in done.out_of_reach:
        shared.say(
            f"Kept the photos of {path}, which is unreadable or seems to be unplugged. "
            "If it is gone for good, run `sketchseek forget` on it."
        )
    shared.say(
        f"{done.added:,} added, {done.copies:,} copies, {done.changed:,} changed, "
        f"{done.moved:,} moved, {done.removed:,} removed, {done.unchanged:,} unchanged, "
        f"{len(done.skipped):,} skipped; {done.decoded:,} decoded. "
        f"{index_path} holds {done.total:,} photos."
    )


def skipped_lines(skipped: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A line for each file, but one for all that wait for the same extra."""
    waiting: dict[str, Counter[str]] = {}
    for path, reason in skipped:
        if extra := reason.partition("needs an extra: ")[2]:
            waiting.setdefault(extra, Counter())[Path(path).suffix.lower()] += 1
        else:
            yield f"Skipped {path}: {reason}"
    for extra, types in waiting.items():
        yield f"Skipped photos that need an extra ({_by_type(types)}): {extra}"


def _by_type(counts: Mapping[str, int]) -> str:
    ranked = Counter(counts).most_common()
    named = [f"{count:,} {suffix or 'with no suffix'}" for suffix, count in ranked[:_TYPES_NAMED]]
    rest = sum(count for _, count in ranked[_TYPES_NAMED:])
    return ", ".join(named + [f"{rest:,} more"] * bool(rest))

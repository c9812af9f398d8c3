"""``sketchseek cache``."""

from datetime import datetime
from pathlib import Path

import click

from sketchseek.cli import shared


@click.group()
def cache() -> None:
    """List or prune the finished stages of experiments."""


@cache.command("list")
@shared.cache_option
@shared.json_option
def list_entries(cache: Path | None, as_json: bool) -> None:
    """List the entries, most recently used first."""
    import attrs

    from sketchseek.stages.cache import StageCache

    stages = StageCache(cache)
    entries = stages.entries()
    if as_json:
        for entry in entries:
            shared.print_json(attrs.asdict(entry) | {"path": str(entry.path)})
    elif entries:
        rows = [
            [
                entry.kind,
                entry.label,
                f"{entry.bytes / 1e6:.1f}",
                f"{entry.seconds:.1f}",
                datetime.fromtimestamp(entry.used).isoformat(" ", "minutes"),
            ]
            for entry in entries
        ]
        shared.print_table(["stage", "for", "MB", "seconds", "last used"], rows, 2)
    size = sum(entry.bytes for entry in entries) / 1e6
    shared.say(f"{len(entries):,} entries, {size:,.0f} MB, in {stages.folder}")


@cache.command()
@shared.cache_option
@click.option("--keep-gb", type=click.FloatRange(0), metavar="N", help="Keep the newest N GB.")
@click.option("--keep-days", type=click.FloatRange(0), metavar="N", help="Keep what N days used.")
def prune(cache: Path | None, keep_gb: float | None, keep_days: float | None) -> None:
    """Remove entries: all of them, unless told what to keep."""
    from sketchseek.stages.cache import StageCache

    count, size = StageCache(cache).prune(gigabytes=keep_gb, days=keep_days)
    shared.say(f"Removed {count:,} entries, {size / 1e6:,.0f} MB")

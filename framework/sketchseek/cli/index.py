"""``sketchseek index``."""

from pathlib import Path
from typing import Any

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@shared.index_option
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="MODEL",
    help="A model file or a shipped model.  [default: the index's own, or the best shipped]",
)
@shared.plugin_option
@shared.jobs_option
@shared.scheduler_option
def index(folder: Path, index_path: Path, model: Path | None, **options: Any) -> None:
    """Index a folder of photos, or bring its index up to date."""
    with shared.working():
        done = sketchseek.index(folder, index=index_path, model=model, **options)
    if done.model:
        shared.say("\n".join(map(click.wrap_text, done.model.splitlines())))
    for path, reason in done.skipped:
        shared.say(f"Skipped {path}: {reason}")
    for path in done.out_of_reach:
        shared.say(f"Kept the photos of {path}, which is unreadable or seems to be unplugged")
    shared.say(
        f"{done.added:,} added, {done.changed:,} changed, {done.moved:,} moved, "
        f"{done.removed:,} removed, {done.unchanged:,} unchanged, {len(done.skipped):,} skipped; "
        f"{done.decoded:,} decoded. {index_path} holds {done.total:,} photos."
    )

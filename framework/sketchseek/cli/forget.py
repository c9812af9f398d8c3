"""``sketchseek forget``."""

from pathlib import Path

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@shared.index_option
def forget(folder: Path, index_path: Path) -> None:
    """Take a folder's photos out of an index. The files are not touched."""
    with sketchseek.show_progress():
        count = sketchseek.forget(folder, index=index_path)
    shared.say(f"Took {count:,} files out of {index_path}.")
    if folder.exists():
        shared.say("Indexing a folder above it brings them back, unless you --exclude it.")

"""``sketchseek info``."""

from collections.abc import Iterator
from pathlib import Path

import click
lazy import attrs

import sketchseek
from sketchseek.cli import shared
from sketchseek.cli.index import skipped_lines
lazy from sketchseek import IndexInfo


@click.command()
@shared.index_option
@click.option("--check", is_flag=True, help="Also verify every column. Damage gives status 1.")
@shared.plugin_option
@shared.json_option
def info(index_path: Path, check: bool, as_json: bool) -> None:
    """Show an index's model, folders, counts, size and skipped files."""
    with sketchseek.show_progress():
        found = sketchseek.info(index=index_path, check=check)
    if as_json:
        skipped = [{"path": path, "reason": reason} for path, reason in found.skipped]
        shared.print_json(attrs.asdict(found) | {"skipped": skipped})
    else:
        for line in _lines(found):
            click.echo(shared.printable(line))
    if found.problems:
        raise click.ClickException(shared.printable("\n".join(found.problems)))


def _lines(found: IndexInfo) -> Iterator[str]:
    yield f"Index    {found.path}, format {found.format_version}, {found.size / 1e6:,.1f} MB"
    yield f"Model    {found.model}"
    yield f"Photos   {found.photos:,} in {found.files:,} files; {len(found.skipped):,} skipped"
    yield f"Columns  {', '.join(f'{name} ({n:,} bytes)' for name, n in found.columns.items())}"
    for folder, count in found.folders.items():
        away = ", out of reach" * (folder in found.out_of_reach)
        yield f"Folder   {folder}: {count:,} files{away}"
    for pattern in found.excludes:
        yield f"Exclude  {pattern}"
    yield from skipped_lines(found.skipped)
    if found.problems is not None and not found.problems:
        is_old = found.format_version == 1
        yield (
            "No file is cut short. Format 1 has no checksums."
            if is_old
            else "Every checksum matches."
        )

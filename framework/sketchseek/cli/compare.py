"""``sketchseek compare``."""

from pathlib import Path

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("earlier", type=click.Path(path_type=Path))
@click.argument("later", type=click.Path(path_type=Path))
@click.option("--baseline", metavar="PIPELINE", help="Compare all with this one of EARLIER.")
def compare(earlier: Path, later: Path, baseline: str | None) -> None:
    """Test the differences between the output folders of two runs, item by item."""
    from sketchseek.results.tables import comparison_table

    runs = [sketchseek.Results.load(folder) for folder in (earlier, later)]
    shared.print_titled(comparison_table(sketchseek.compare(*runs, baseline=baseline)))
    for topic in ("data", "versions", "code"):
        old, new = (run.provenance[topic] for run in runs)
        if changed := [name for name in old if new.get(name, old[name]) != old[name]]:
            shared.say(f"Differs in {topic}: {', '.join(changed)}")

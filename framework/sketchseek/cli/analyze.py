"""``sketchseek analyze``."""

from pathlib import Path
from typing import Any

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("dataset")
@shared.out_option("results/analysis")
@click.option(
    "--answers",
    type=click.Path(path_type=Path),
    metavar="FILE.csv",
    help="People's answers, in the columns `sketch` and `answer`.",
)
@click.option(
    "--pipeline", metavar="NAME", help="The pipeline that describes.  [default: sketch-paper]"
)
@click.option("--neighbours", type=click.IntRange(1), metavar="K", help="Fewer give more clusters.")
@shared.registry_option
@shared.settings_option
@shared.plugin_option
@shared.cache_option
@shared.jobs_option
def analyze(dataset: str, out: Path | None, **options: Any) -> None:
    """Find a sketch set's clusters, iconic sketches, maps and habits of drawing."""
    from sketchseek.analysis.report import summary

    out, given = out or Path("results", "analysis"), {k: v for k, v in options.items() if v}
    with shared.working():
        analysis = sketchseek.analyze(dataset, out=out, **given)
    click.echo(shared.printable("\n".join(summary(analysis))))
    shared.say(f"Report: {out / 'analysis.html'}")

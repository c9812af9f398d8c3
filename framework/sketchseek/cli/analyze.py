"""``sketchseek analyze``."""

from pathlib import Path
from typing import Any

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("dataset")
@shared.out_option("results/analysis, or a folder beside it for other settings")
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
    from sketchseek.analysis.report import analysis_folder, summary, write_analysis

    given = {k: v for k, v in options.items() if v}
    settings = str(
        [dataset, *(f"{k}={given[k]}" for k in sorted(given.keys() - {"cache", "jobs"}))]
    )
    default = analysis_folder(Path("results", "analysis"))
    if out is None:
        default.for_settings(settings).check()
    with shared.working():
        analysis = sketchseek.analyze(dataset, out=out, **given)
        if out is None:
            out = default.for_settings(settings).path
            write_analysis(analysis, out, settings)
    click.echo(shared.printable("\n".join(summary(analysis))))
    shared.say(f"Report: {out / 'analysis.html'}")

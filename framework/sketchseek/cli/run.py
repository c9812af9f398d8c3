"""``sketchseek run``."""

from pathlib import Path

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("experiment")
@shared.registry_option
@shared.settings_option
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where to write the results.  [default: results/EXPERIMENT]",
)
@shared.jobs_option
def run(
    experiment: str,
    registry: Path | None,
    settings: tuple[str, ...],
    out: Path | None,
    jobs: int | None,
) -> None:
    """Run an experiment, such as quickstart or eitz2012."""
    from sketchseek.experiments.tables import headline_tables

    out = out or Path("results", experiment)
    with shared.working():
        results = sketchseek.run(
            experiment, registry=registry, settings=settings, out=out, jobs=jobs
        )
    for outcome in results.parts:
        click.secho(shared.printable(f"\n{outcome.part.name}"), bold=True)
        lines = [outcome.part.description, *(f"Data: {note}." for note in outcome.notes)]
        click.echo(shared.printable("\n".join(map(click.wrap_text, filter(None, lines)))))
        for table in headline_tables(outcome.for_display()):
            click.echo(shared.printable(f"\n{table.title}:") if table.title else "")
            shared.print_table(table.header, table.rows, table.labels)
    shared.say(f"\nFinished in {results.seconds:.0f} s. Report: {out / 'report.html'}")

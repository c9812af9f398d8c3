"""``sketchseek run``."""

from pathlib import Path
from typing import Any

import click

import sketchseek
from sketchseek.cli import shared
from sketchseek.errors import ExperimentError


@click.command()
@click.argument("experiment")
@shared.registry_option
@shared.settings_option
@shared.plugin_option
@shared.out_option("results/EXPERIMENT, or a folder beside it for other settings")
@click.option("--dry-run", is_flag=True, help="List the work and what is cached, and stop.")
@shared.cache_option
@click.option("--no-cache", is_flag=True, help="Run every stage afresh, and keep none.")
@shared.jobs_option
@shared.scheduler_option
def run(
    experiment: str,
    out: Path | None,
    dry_run: bool,
    cache: Path | None,
    no_cache: bool,
    jobs: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Run an experiment, such as quickstart or eitz2012.

    A cell that fails is reported and the rest go on; the exit status is then 1.
    """
    from sketchseek.results.output import default_folder, write_results
    from sketchseek.results.tables import baseline_tables, headline_tables, tuning_tables

    options["cache"] = False if no_cache else cache
    if dry_run:
        _list_work(experiment, options)
        return
    if out is None:
        default_folder(experiment, _config(experiment, options)).check()
    with shared.working():
        try:
            results = sketchseek.run(experiment, out=out, jobs=jobs, scheduler=scheduler, **options)
        except ExperimentError as error:
            results = error.results
        if out is None:  # chosen again, since another run may have finished meanwhile
            out = default_folder(experiment, results.provenance["config"]).path
            write_results(results, out)
    for part in map(sketchseek.PartResults.for_display, results.parts):
        click.secho(shared.printable(f"\n{part.name}"), bold=True)
        lines = [part.description, *(f"{note}." for note in part.notes)]
        click.echo(shared.printable("\n".join(map(click.wrap_text, filter(None, lines)))))
        headline = headline_tables(part, narrow=True)
        for table in (*headline, *tuning_tables(part), *baseline_tables(part)):
            click.echo()
            shared.print_titled(table)
    shared.say("\n".join(["", *results.notes, *(f"Failed: {f}" for f in results.failures)]))
    cached = sum(stage.cached for stage in results.stages)
    shared.say(
        f"Finished in {results.seconds:.0f} s, with {cached} of {len(results.stages)} stages from "
        f"the cache. Report: {out / 'report.html'}"
    )
    if results.failures:
        raise click.exceptions.Exit(1)


def _config(experiment: str, options: dict[str, Any]) -> str:
    from sketchseek.config.registry import Registry
    from sketchseek.config.yaml_reader import write_yaml
    from sketchseek.experiments.plan import plan

    return write_yaml(plan(experiment, Registry(options["registry"]), options["settings"]).config())


def _list_work(experiment: str, options: dict[str, Any]) -> None:
    with shared.working():
        work = sketchseek.dry_run(experiment, **options)
    rows = [[w.kind, w.label, str(w.stages - w.to_run or "-"), str(w.to_run or "-")] for w in work]
    shared.print_table(["stage", "for", "cached", "to run"], rows, 2)
    shared.say(
        f"{sum(w.to_run for w in work):,} of {sum(w.stages for w in work):,} stages would run"
    )

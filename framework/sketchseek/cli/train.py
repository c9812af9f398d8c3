"""``sketchseek train``."""

from pathlib import Path

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("pipeline")
@click.option(
    "--dataset", metavar="PATH", help="A name, a folder or a zip. Pretrained parts need none."
)
@shared.model_out_option
@shared.registry_option
@shared.settings_option
@shared.plugin_option
@shared.jobs_option
def train(
    pipeline: str,
    dataset: str | None,
    out: Path,
    registry: Path | None,
    settings: tuple[str, ...],
    jobs: int | None,
) -> None:
    """Fit a pipeline, such as sketch-paper, and save the model."""
    with shared.working():
        model = sketchseek.train(
            pipeline, dataset, out=out, registry=registry, settings=settings, jobs=jobs
        )
    shared.say(f"Saved {pipeline}, trained on {model.trained_on}, to {out}")

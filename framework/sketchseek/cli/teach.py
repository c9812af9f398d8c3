"""``sketchseek teach``."""

from pathlib import Path

import click

import sketchseek
from sketchseek.cli import shared


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@shared.dataset_option
@shared.model_out_option
@shared.plugin_option
def teach(model: Path, dataset: str, out: Path) -> None:
    """Teach a sketch-best model new categories from a few examples each."""
    with shared.working():
        taught = sketchseek.teach(model, dataset, out=out)
    shared.say(f"Saved a model of {len(taught.categories):,} categories to {out}")

"""``sketchseek new-plugin``."""

from pathlib import Path

import click

from sketchseek.cli import shared


@click.command("new-plugin")
@click.argument("kind")
@click.argument("name")
@shared.out_option("sketchseek-NAME")
def new_plugin(kind: str, name: str, out: Path | None) -> None:
    """Write an installable plugin with a working component of a KIND, such as hasher."""
    import shlex

    from sketchseek.scaffold.writer import new_plugin

    folder = shlex.quote(str(new_plugin(kind, name, out=out)))
    shared.say(f"Wrote {folder}. Next:\n  cd {folder}\n  pip install -e '.[test]'\n  pytest")
    shared.say(f"  sketchseek run {name}")

"""``sketchseek serve``."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

import sketchseek
from sketchseek.cli import shared

_PATH = click.Path(path_type=Path)


@click.command(
    epilog="On any other host than loopback, every request must show a token. It is read from "
    "SKETCHSEEK_TOKEN, or else made up, and the printed address holds it."
)
@click.option("--index", type=_PATH, metavar="DIR", help="The index to search.")
@click.option(
    "--recognizer", type=_PATH, metavar="MODEL", help="A sketch model.  [default: the shipped one]"
)
@click.option("--collect", type=_PATH, metavar="DIR", help="A folder to save drawings in.")
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    metavar="N",
    help="0 takes any free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@shared.plugin_option
def serve(no_browser: bool, **options: Any) -> None:
    """Open the web app: draw, paint or type, and see the answer as you go."""
    with ExitStack() as starting:
        starting.enter_context(shared.working())

        def on_ready(url: str) -> None:
            starting.close()
            shared.say("The page is at this address until you press Ctrl-C:")
            click.echo(url)
            # Other users of the machine can read a browser's command line, so no token goes there.
            if not no_browser and sys.stdout.isatty() and "token=" not in url:
                click.launch(url)

        token = os.environ.get("SKETCHSEEK_TOKEN") or None
        sketchseek.serve(**options, token=token, on_ready=on_ready)

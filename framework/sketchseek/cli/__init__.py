"""The command line: a thin shell over the Python API.

Commands import what they need when they run, so that ``--help`` is instant.
"""

import sys
from contextlib import nullcontext
from typing import Any

import click

from sketchseek.cli.analyze import analyze
from sketchseek.cli.cache import cache
from sketchseek.cli.compare import compare
from sketchseek.cli.forget import forget
from sketchseek.cli.index import index
from sketchseek.cli.info import info
from sketchseek.cli.new_plugin import new_plugin
from sketchseek.cli.plugins import plugins
from sketchseek.cli.quick import quick_process
from sketchseek.cli.recognize import recognize
from sketchseek.cli.run import run
from sketchseek.cli.search import search
from sketchseek.cli.serve import serve
from sketchseek.cli.teach import teach
from sketchseek.cli.train import train
from sketchseek.errors import SketchseekError


class _Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_quick = not args and sys.argv[1:2] in (["recognize"], ["search"])
        with quick_process() if is_quick and "--help" not in sys.argv else nullcontext():
            return super().__call__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click ends quietly on this one, as `| head` expects
            raise
        except (SketchseekError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    commands=[
        run,
        compare,
        cache,
        analyze,
        train,
        teach,
        recognize,
        index,
        forget,
        info,
        search,
        serve,
        plugins,
        new_plugin,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="sketchseek")
def main() -> None:
    """Recognise hand-drawn sketches, search photos, and compare the methods that do it."""

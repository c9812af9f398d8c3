"""Options and output that several commands have in common."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from sketchseek.results.tables import Table

registry_option = click.option(
    "--registry",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="YAML that adds to the built-in pipelines and experiments.",
)
settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a setting, as in classifier=knn or classifier.C=3. May be repeated.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Threads to use.  [default: all cores]"
)
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Do the work on a Dask cluster, or with `local`, in processes on this machine.",
)
cache_option = click.option(
    "--cache",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder of finished stages.  [default: $SKETCHSEEK_CACHE, or the user's cache]",
)
dataset_option = click.option(
    "--dataset", required=True, metavar="PATH", help="A name, a folder or a zip."
)
model_out_option = click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="MODEL", help="The model file."
)
index_option = click.option(
    "--index",
    "index_path",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The index's folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def _load_plugins(_context: click.Context, _option: click.Parameter, files: Sequence[str]) -> None:
    if files:
        from sketchseek.components.local import load_plugin

        for file in files:
            load_plugin(file)


plugin_option = click.option(
    "--plugin",
    multiple=True,
    metavar="FILE.py",
    callback=_load_plugins,
    expose_value=False,
    help="A Python file with plugin hooks, used as if it were installed. May be repeated.",
)


def out_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    text = f"Where to write the results.  [default: {default}]"
    return click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help=text)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """File names can hold terminal escapes and bytes that are not UTF-8."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def print_json(record: Any) -> None:
    click.echo(json.dumps(record, default=repr))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int) -> None:
    """Columns after the first ``labels`` are figures. Nothing is ever cut to fit the terminal."""
    lines = [[printable(text) for text in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for number, line in enumerate(lines):
        cells = [
            text.ljust(width) if index < labels else text.rjust(width)
            for index, (text, width) in enumerate(zip(line, widths, strict=True))
        ]
        click.secho("  ".join(cells).rstrip(), bold=number == 0)


def print_titled(table: Table) -> None:
    if table.title:
        click.echo(printable(f"{table.title}:"))
    print_table(table.header, table.rows, table.labels)


def warn_of_plugins() -> None:
    from sketchseek.components.listing import plugin_problems

    for problem in plugin_problems():
        say(f"Warning: {problem}")


@contextmanager
def working() -> Iterator[None]:
    """Show progress, and afterwards any plugin that could not be loaded."""
    from sketchseek import show_progress

    with show_progress():
        yield
    warn_of_plugins()

"""Options and output that several commands have in common."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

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
index_option = click.option(
    "--index",
    "index_path",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The index's folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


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


@contextmanager
def working() -> Iterator[None]:
    """Show progress, and afterwards any plugin that could not be loaded."""
    from sketchseek import plugin_problems, show_progress

    with show_progress():
        yield
    for problem in plugin_problems():
        say(f"Warning: {problem}")

"""``sketchseek recognize``."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

import sketchseek
from sketchseek.cli import shared
from sketchseek.errors import InputError

if TYPE_CHECKING:
    from sketchseek import Recognition

_AT_ONCE = 512


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="MODEL",
    help="A model made by train.  [default: the shipped one]",
)
@click.option(
    "--top", type=click.IntRange(1), default=5, metavar="K", help="Answers for each.  [default: 5]"
)
@shared.plugin_option
@shared.json_option
def recognize(inputs: tuple[str, ...], model: Path | None, top: int, as_json: bool) -> None:
    """Name the sketches in bitmaps, SVG, Quick Draw files, folders or zips.

    A model that was trained on photos, or on features, names photos or the rows of .npy files.
    A file that cannot be read is reported and the rest go on; the exit status is then 1.
    """
    sources = list(map(sketchseek.Source, inputs))
    stream, done, has_failed = sketchseek.Recognizer.load(model).stream(*sources, top=top), 0, False
    while True:
        with sketchseek.show_progress(), sketchseek.progress(f"Recognising, {done:,} so far"):
            found = list(islice(stream, _AT_ONCE))
        for one in found:
            if isinstance(one, InputError):
                has_failed = True
                shared.say(f"Error: {one}")
            else:
                _print(one, as_json)
        done += len(found)
        if len(found) < _AT_ONCE:
            raise click.exceptions.Exit(int(has_failed))


def _print(answer: Recognition, as_json: bool) -> None:
    if as_json:
        predictions = [{"label": p.label, "score": p.score} for p in answer.predictions]
        verdict = {"sure": answer.sure, "doubt": answer.doubt}
        shared.print_json({"path": answer.path, "predictions": predictions, **verdict})
    else:
        ranked = ", ".join(f"{p.label} ({p.score:.2f})" for p in answer.predictions)
        said = ranked if answer.sure else f"{answer.doubt}; the nearest are {ranked}"
        click.echo(shared.printable(f"{answer.path}: {said}"))

"""``sketchseek recognize``."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

import sketchseek
from sketchseek.cli import shared
from sketchseek.errors import InputError

if TYPE_CHECKING:
    from sketchseek import File, Recognition, Sketch

_FILES_AT_ONCE = 512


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

    A file that cannot be read is reported and the rest go on; the exit status is then 1.
    """
    files = [file for path in inputs for file in sketchseek.sketch_files(sketchseek.Source(path))]
    recognizer = sketchseek.Recognizer.load(model)
    failures = 0
    for batch in sketchseek.batches(len(files), _FILES_AT_ONCE):
        label = f"Reading sketches, from {batch.start + 1:,} of {len(files):,} files"
        with sketchseek.show_progress():
            read = sketchseek.parallel_map(_read, files[batch], label=label)
            answers = recognizer.recognize(*(s for some, _ in read for s in some), top=top)
        for _, error in read:
            if error:
                failures += 1
                shared.say(f"Error: {error}")
        _print(answers, as_json)
    if failures:
        raise click.exceptions.Exit(1)


def _read(file: "File") -> tuple[list["Sketch"], InputError | None]:
    try:
        return [sketch for sketch, _ in sketchseek.read_sketch_file(file)], None
    except InputError as error:
        return [], error


def _print(answers: Iterable["Recognition"], as_json: bool) -> None:
    for answer in answers:
        if as_json:
            predictions = [{"label": p.label, "score": p.score} for p in answer.predictions]
            shared.print_json({"path": answer.path, "predictions": predictions})
        else:
            ranked = ", ".join(f"{p.label} ({p.score:.2f})" for p in answer.predictions)
            click.echo(shared.printable(f"{answer.path}: {ranked}"))

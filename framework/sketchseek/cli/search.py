"""``sketchseek search``."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sketchseek
from sketchseek.cli import shared

if TYPE_CHECKING:
    from sketchseek import Answer, Hit

_QUERIES_AT_ONCE = 32
_NO_MATCH = "no photo matches"


def _file_option(name: str, text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(name, type=click.Path(path_type=Path), metavar="FILE", help=text)


@click.command()
@click.argument("text", nargs=-1)
@shared.index_option
@_file_option("--image", "Search by an example photo.")
@_file_option("--layout", "Search by a label PNG or by JSON regions.")
@_file_option("--sketch", "Search by a line sketch.")
@_file_option("--queries", "Search for each line of a JSON Lines file.")
@click.option(
    "--top", type=click.IntRange(1), default=10, metavar="K", help="Results.  [default: 10]"
)
@click.option("--codes-only", is_flag=True, help="Rank by codes alone, as in the paper.")
@_file_option("--recognizer", "A sketch model, in place of the shipped one.")
@click.option("--by-shape", is_flag=True, help="Order a sketch's results by likeness to it.")
@click.option("--category", metavar="NAME", help="What a sketch shows, in place of a guess.")
@click.option("--in", "within", multiple=True, metavar="FOLDER", help="Only photos in this folder.")
@click.option("--after", metavar="DATE", help="Only photos from 2019, 2019-06 or 2019-06-30 on.")
@click.option("--before", metavar="DATE", help="Only photos from before the start of that date.")
@click.option(
    "--sort",
    type=click.Choice(["score", "date"]),
    default="score",
    help="By date, the newest matches come first.",
)
@click.option("--names/--no-names", default=True, help="Let names and keywords count in a text.")
@shared.plugin_option
@shared.json_option
@click.option("--paths", is_flag=True, help="Print only the paths of matches, one a line.")
@click.option("-0", "--null", is_flag=True, help="The same, for xargs -0.")
@_file_option("--html", "Also write a contact sheet with the matches outlined.")
def search(
    text: tuple[str, ...],
    index_path: Path,
    queries: Path | None,
    recognizer: Path | None,
    as_json: bool,
    paths: bool,
    null: bool,
    html: Path | None,
    image: Path | None,
    layout: Path | None,
    sketch: Path | None,
    **options: Any,
) -> None:
    """Search an index, as in: sketchseek search "red car left of a tree" --index pics

    A text can also narrow a search by a photo, a layout or a sketch.
    """
    from sketchseek.photo_index.queries import read_requests

    others = sum(map(bool, (image, layout, sketch)))
    if others > 1 or bool(text or others) == bool(queries):
        raise click.UsageError(
            "give TEXT, one of --image, --layout and --sketch, or both; or else --queries"
        )
    if as_json and (paths or null):
        raise click.UsageError("--json and --paths both use standard output; give one")
    for option in ("by_shape", "category"):
        if options[option] and not (sketch or queries):
            raise click.UsageError(f"--{option.replace('_', '-')} is for --sketch")
    requests = read_requests(queries) if queries else []
    photos = sketchseek.PhotoIndex(index_path, recognizer)

    def answers() -> Iterator[Answer]:
        for batch in sketchseek.batches(len(requests) if queries else 1, _QUERIES_AT_ONCE):
            with sketchseek.show_progress():
                if queries:
                    found = photos.search_many(requests[batch], **options)
                else:
                    forms: dict[str, Any] = {"image": image, "layout": layout, "sketch": sketch}
                    found = [photos.search(" ".join(text) or None, **forms, **options)]
            yield from found

    kept, failures = [], 0
    for answer in answers():
        for message in (*answer.notes, *filter(None, [answer.error])):
            shared.say(f"{answer.query}: {message}")
        if as_json:
            shared.print_json(_as_json(answer))
        elif paths or null:
            end = b"\0" if null else b"\n"
            found = [os.fsencode(hit.path) + end for hit in answer.results if not hit.partial]
            click.echo(b"".join(found), nl=False)
            if not found and not answer.error:
                shared.say(f"{answer.query}: {_NO_MATCH}")
        elif not answer.error:
            _print_table(answer)
        failures += answer.error is not None
        kept += [answer] if html else []
    if html:
        with shared.working():
            sketchseek.write_contact_sheet(kept, html)
    if failures:
        raise click.exceptions.Exit(1)


def _as_json(answer: Answer) -> dict[str, Any]:
    results = [
        {
            "path": hit.path,
            "score": hit.score,
            "matches": [
                {
                    "object": m.object,
                    "attributes": m.attributes,
                    "box": m.box,
                    "confidence": m.confidence,
                }
                for m in hit.matches
            ],
            "missing": hit.missing,
            "partial": hit.partial,
            "named": hit.named,
            "date": hit.date and hit.date.isoformat(),
            "copies": hit.copies,
        }
        for hit in answer.results
    ]
    extras = {"understood": answer.understood, "notes": answer.notes, "error": answer.error}
    return {"query": answer.query, "results": results} | {k: v for k, v in extras.items() if v}


def _print_table(answer: Answer) -> None:
    click.secho(shared.printable(str(answer.understood or answer.query)), bold=True)
    matches = [hit for hit in answer.results if not hit.partial]
    if matches:
        _print_hits(matches, "photo", "match")
    else:
        click.echo(_NO_MATCH)
    if closest := [hit for hit in answer.results if hit.partial]:
        click.echo()
        _print_hits(closest, "next closest" if matches else "closest", "not found")
    click.echo()


def _print_hits(hits: list[Hit], *headings: str) -> None:
    rows = [
        [f"{hit.score:.3f}", str(hit.date or "")[:10], _path(hit), _verdict(hit)] for hit in hits
    ]
    shared.print_table(["score", "date", *headings], rows, 4)


def _path(hit: Hit) -> str:
    return f"{hit.path} (+{len(hit.copies)})" if hit.copies else hit.path


def _verdict(hit: Hit) -> str:
    if hit.partial:
        return ", ".join(hit.missing)
    found = [" ".join([*match.attributes, match.object]) for match in hit.matches]
    return ", ".join(found + [f"named {' '.join(hit.named)}"] * bool(hit.named))

"""The rows of a CSV or JSON Lines file about pictures, by what each column is for."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from sketchseek import File, InputError, unknown

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".jsonl"})
#: The usual names of each column, without spaces and marks, with the surest first.
COLUMNS = {
    role: names.split()
    for role, names in {
        "path": "path filepath imagepath imgpath filename file imagename image img photo sketch",
        "label": "label labels classname class category target",
        "split": "split subset partition set",
        "caption": "caption captions text comment",
    }.items()
}
_DELIMITERS = ",;\t|"
# A title and notes may stand above the header.
_LINES_ABOVE = 10

#: Its place as ``path:line``, and the values of each role that has a column.
type Row = tuple[str, dict[str, list[str]]]


def is_table(file: File) -> bool:
    """Whether it has the usual names for a column of paths and for another."""
    with file.open() as stream:
        lines = stream.read(4096).decode("utf-8-sig", "replace").splitlines()[:_LINES_ABOVE]
    marks = "[,:]" if file.suffix == ".jsonl" else f"[{_DELIMITERS}]"
    cells = (re.split(marks, line) for line in lines)
    return any("path" in (found := _roles(own, {})) and len(found) > 1 for own in cells)


def read_rows(file: File, columns: Mapping[str, str]) -> Iterator[Row]:
    for role in columns.keys() - COLUMNS.keys():
        raise InputError(f"{file.path}: in `columns`: {unknown('key', role, COLUMNS)}")
    return (_json_rows if file.suffix == ".jsonl" else _csv_rows)(file, columns)


def _plain(name: object) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", str(name)).lower())


def _roles(header: Iterable[str], columns: Mapping[str, str]) -> dict[str, str]:
    """The plain name of each role's column."""
    names = set(map(_plain, header))
    free = names - set(map(_plain, columns.values()))
    found = {
        role: [_plain(columns[role])] if role in columns else [n for n in usual if n in free]
        for role, usual in COLUMNS.items()
    }
    return {role: own[0] for role, own in found.items() if own and own[0] in names}


def _checked(place: str, header: Sequence[str], columns: Mapping[str, str]) -> dict[str, str]:
    roles, names = _roles(header, columns), list(map(_plain, header))
    for role in columns.keys() - roles.keys():
        raise InputError(f"{place}: {unknown('column', columns[role], header)}")
    if "path" not in roles:
        raise InputError(
            f"{place}: needs a header that names a column `path`, and has {', '.join(header)}. "
            "Name another as in --set 'dataset.columns={path: id, label: breed}'"
        )
    for name in (name for name in roles.values() if names.count(name) > 1):
        raise InputError(f"{place}: has two columns named {name!r}")
    return roles


def _values(value: Any) -> list[str]:
    given = [one for one in (value if isinstance(value, list) else [value]) if one is not None]
    return [text for one in given if (text := unicodedata.normalize("NFC", str(one)).strip())]


def _json_rows(file: File, columns: Mapping[str, str]) -> Iterator[Row]:
    roles: dict[str, str] = {}
    for place, record in file.read_json_lines():
        roles = _checked(place, list(record), columns) | roles
        values = {_plain(key): value for key, value in record.items()}
        yield place, {role: _values(values.get(name)) for role, name in roles.items()}


def _csv_rows(file: File, columns: Mapping[str, str]) -> Iterator[Row]:
    if not (text := file.read_text()).strip():
        raise InputError(f"{file.path}: is empty")
    above, delimiter = _header(text, columns)
    lines = islice(io.StringIO(text), above, None)
    # Strict, so that a stray quote cannot swallow the rows below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = above + 1
    try:
        header = next(reader, [])
        roles = _checked(f"{file.path}:{above + 1}", header, columns)
        names, start = list(map(_plain, header)), above + reader.line_num + 1
        for cells in reader:
            place, start = f"{file.path}:{start}", above + reader.line_num + 1
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{place}: has {len(cells)} cells, and the header {len(header)}. Put a cell "
                    f"that holds {delimiter!r} in double quotes."
                )
            values = dict(zip(names, chain(cells, [""] * len(names)), strict=False))
            if any(map(str.strip, cells)) and cells != header:
                yield place, {role: _values(values[name]) for role, name in roles.items()}
    except csv.Error as error:
        raise InputError(f"{file.path}:{start}: has a stray double quote: {error}") from error


def _header(text: str, columns: Mapping[str, str]) -> tuple[int, str]:
    """The line and the delimiter that give the most columns of known names."""
    lines = [line[:4096] for line in islice(io.StringIO(text), _LINES_ABOVE)] or [""]

    def fit(choice: tuple[int, str]) -> tuple[bool, int, int, int]:
        cells = next(csv.reader([lines[choice[0]]], delimiter=choice[1]), [])
        roles = _roles(cells, columns)
        return "path" in roles, len(roles), -choice[0], len(cells)

    return max(((line, mark) for line in range(len(lines)) for mark in _DELIMITERS), key=fit)

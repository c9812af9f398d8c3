"""Tables as CSV and Markdown, in which users' text stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sketchseek.results.table import Score, Table


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    text, columns = io.StringIO(), list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([map(_field, columns)] if rows else [])
    writer.writerows([_field(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run these as formulas.
        return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    return json.dumps(value) if isinstance(value, dict | list | bool) else value


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        plain = re.sub(r"[\\`*_|<>\[\]&$~]", r"\\\g<0>", text).replace("\n", " ")
        if not isinstance(text, Score):
            return plain
        return (f"**{plain}**" if text.best else plain) + (f" {text.mark}" if text.mark else "")

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    rule = ["---" if index < table.labels else "---:" for index in range(len(table.header))]
    header, *rows = (line(map(escaped, row)) for row in (table.header, *table.rows))
    notes = f"\n{escaped(' '.join(table.notes))}\n" if table.notes else ""
    return "".join([f"**{escaped(table.title)}**\n\n", header, line(rule), *rows, notes])

"""Tables as CSV, Markdown and LaTeX, in which users' text stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sketchseek.results.tables import Table

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$",
    "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", **{c: f"\\{c}" for c in "&%$#_{}"},
}  # fmt: skip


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
        return re.sub(r"[\\`*_|<>\[\]&$~]", r"\\\g<0>", text).replace("\n", " ")

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    rule = ["---" if index < table.labels else "---:" for index in range(len(table.header))]
    header, *rows = (line(map(escaped, row)) for row in (table.header, *table.rows))
    return "".join([f"**{escaped(table.title)}**\n\n", header, line(rule), *rows])


def as_latex(table: Table) -> str:
    """Needs the package booktabs."""
    escapes = str.maketrans(_LATEX)
    header, *rows = (
        " & ".join(text.translate(escapes) for text in row) + r" \\"
        for row in (table.header, *table.rows)
    )
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{table.title.translate(escapes)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"

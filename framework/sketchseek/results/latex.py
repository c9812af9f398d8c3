"""Tables for a paper. They need only the package booktabs, and users' text stays text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import batched

import attrs

from sketchseek.results.table import Score, Table

_GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "θ": "theta",
    "λ": "lambda", "μ": "mu", "ν": "nu", "σ": "sigma", "τ": "tau", "χ": "chi",
}  # fmt: skip
_ESCAPES = str.maketrans({
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$",
    "↑": r"$\uparrow$", "↓": r"$\downarrow$", "≤": r"$\le$", "≥": r"$\ge$", "−": "$-$",
    "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", **{c: f"\\{c}" for c in "&%$#_{}"},
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
})  # fmt: skip

# In points: a line of the class `article`, and the space between two columns.
_LINE, _GAP = 340, 10
# In lines of \small type: its page, and a block's header and rules.
_PAGE, _FRAME = 46, 3


def as_latex(tables: Iterable[Table]) -> str:
    """A float for each, with a caption and a label. One that would not fit a page is cut up."""
    floats, used = ["% Needs \\usepackage{booktabs}.\n"], Counter[str]()
    for table in tables:
        has_margins = any("±" in cell for row in table.rows for cell in row[table.labels :])
        margins = ["± is half the 95% interval over the tested items."] * has_margins
        caption = " ".join([f"{table.title}.", *table.notes, *margins])
        key = re.sub(r"[^a-z0-9]+", "-", table.title.split(" (")[0].lower()).strip("-")
        for blocks in _pages(table, max(_PAGE - len(caption) // 60, 2 * _FRAME)):
            used[key] += 1
            label = f"tab:{key}" + (f":{used[key]}" if used[key] > 1 else "")
            floats.append(_float(caption, label, blocks))
            caption = f"{table.title}, continued."
    return "\n".join(floats)


def _pages(table: Table, lines: int) -> Iterable[Sequence[Table]]:
    height = max(min(len(table.rows), lines - _FRAME), 1)
    blocks = [
        attrs.evolve(block, rows=block.rows[start : start + height])
        for block in _side_by_side(table)
        for start in range(0, len(table.rows) or 1, height)
    ]
    return batched(blocks, lines // (height + _FRAME), strict=False)


def _float(caption: str, label: str, blocks: Sequence[Table]) -> str:
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption.translate(_ESCAPES)}}}",
        rf"\label{{{label}}}",
        r"\smallskip\small\setlength{\tabcolsep}{5pt}",
        "\n\n\\medskip\n".join(map(_tabular, blocks)),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _side_by_side(table: Table) -> list[Table]:
    """The table in as many blocks of columns as it takes to stay within the margins."""
    columns = zip(table.header, *table.rows, strict=True)
    widths = [_GAP + max(map(_width, column)) for column in columns]
    room = max(_LINE - sum(widths[: table.labels]), 1)
    figures = range(table.labels, len(widths))
    blocks = -(-sum(widths[table.labels :]) // room)
    if blocks <= 1:
        return [table]

    def block(kept: Sequence[int]) -> Table:
        header, *rows = (
            [*row[: table.labels], *(row[n] for n in kept)] for row in (table.header, *table.rows)
        )
        return attrs.evolve(table, header=header, rows=rows)

    return [block(kept) for kept in batched(figures, -(-len(figures) // blocks), strict=False)]


def _width(text: str) -> int:
    """Roughly, in points. An interval is set smaller, which makes up for a bold figure."""
    narrow, wide = sum(map(text.count, " .,:()-il")), len(re.findall("[A-Zmw=+<>@%±]", text))
    return round(4.7 * len(text) - 2 * narrow + 2.4 * wide)


def _tabular(table: Table) -> str:
    rows = [
        " & ".join(_cell(*cell, place >= table.labels) for place, cell in enumerate(row)) + r" \\"
        for row in table.merged_rows()
    ]
    header = " & ".join(text.translate(_ESCAPES) for text in table.header) + r" \\"
    columns = "l" * table.labels + "c" * (len(table.header) - table.labels)
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}"])


def _cell(score: Score, span: int, is_figure: bool) -> str:
    if not is_figure:
        return score.translate(_ESCAPES)
    value, _, margin = score.partition(" ± ")
    text = "--" if value == "-" else re.sub("^-", "−", value).translate(_ESCAPES)
    text = rf"\textbf{{{text}}}" if score.best else text
    text += rf"\,{{\scriptsize$\pm${margin}}}" if margin else ""
    # The mark takes no room, so that the figures stay in line.
    text += rf"\rlap{{\scriptsize{score.mark.translate(_ESCAPES)}}}" if score.mark else ""
    return rf"\multicolumn{{{span}}}{{c}}{{{text}}}" if span > 1 else text

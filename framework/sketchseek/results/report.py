"""The self-contained HTML report, and its tables alone for a notebook."""

from pathlib import Path

from sketchseek.results.measurements import PartResults, Run
from sketchseek.results.plots import curves, trade_offs
from sketchseek.results.tables import (
    baseline_tables,
    full_tables,
    headline_tables,
    stage_table,
    titled_tables,
    tuning_tables,
)
from sketchseek.runtime.pages import render_page


def render_report(results: Run) -> str:
    sections = [
        {
            "part": part,
            "tables": [*headline_tables(part), *tuning_tables(part)],
            "tests": baseline_tables(part),
            "details": full_tables(part) if part.best_only else [],
            "pictures": {**curves(part), **trade_offs(part), **part.pictures},
        }
        for part in map(PartResults.for_display, results.parts)
    ]
    template = Path(__file__).with_suffix(".html")
    return render_page(template, results=results, sections=sections, costs=stage_table(results))


def render_tables(results: Run) -> str:
    template = Path(__file__).with_name("notebook.html")
    return render_page(template, results=results, tables=titled_tables(results))

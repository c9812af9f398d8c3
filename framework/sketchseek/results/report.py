"""The self-contained HTML report, and its tables and plots alone for a notebook."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sketchseek.data.arrays import Array
from sketchseek.results.figures import as_png
from sketchseek.results.measurements import PartResults, Run
from sketchseek.results.plots import curves, sweeps
from sketchseek.results.tables import (
    baseline_tables,
    full_tables,
    headline_tables,
    stage_table,
    titled_tables,
    tuning_tables,
)
from sketchseek.runtime.pages import render_page


def render_report(results: Run, pictures: Sequence[Mapping[str, Array]]) -> str:
    """``pictures`` holds each part's PNGs by title."""
    sections = [
        {
            "part": part,
            "tables": headline_tables(part),
            "folded": {"Tuning": tuning_tables(part), "Paired tests": baseline_tables(part)},
            "details": full_tables(part) if part.best_only else [],
            "pictures": own,
        }
        for part, own in zip(map(PartResults.for_display, results.parts), pictures, strict=True)
    ]
    template = Path(__file__).with_suffix(".html")
    return render_page(template, results=results, sections=sections, costs=stage_table(results))


def render_for_notebook(results: Run) -> str:
    pictures = [
        (f"{part.name}: {title}", as_png(figure))
        for part in map(PartResults.for_display, results.parts)
        for title, figure in (sweeps(part) | curves(part)).items()
    ]
    template = Path(__file__).with_name("notebook.html")
    return render_page(template, results=results, tables=titled_tables(results), pictures=pictures)

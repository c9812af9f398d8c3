"""The self-contained HTML report."""

import base64
from importlib.metadata import version
from pathlib import Path

from sketchseek.experiments.plots import curves
from sketchseek.experiments.results import PartResults, Results
from sketchseek.experiments.tables import full_tables, headline_tables
from sketchseek.runtime.pages import render_page

_PACKAGES = ("sketchseek", "numpy", "scipy", "scikit-learn", "numba")


def render_report(results: Results, config: str) -> str:
    sections = [
        {
            "part": outcome.part,
            "notes": outcome.notes,
            "tables": headline_tables(outcome),
            "details": full_tables(outcome) if outcome.part.best_only else [],
            "pictures": {
                k: base64.b64encode(png).decode()
                for k, png in {**curves(outcome), **outcome.pictures}.items()
            },
        }
        for outcome in map(PartResults.for_display, results.parts)
    ]
    return render_page(
        Path(__file__).with_suffix(".html"),
        plan=results.plan,
        sections=sections,
        config=config,
        seconds=results.seconds,
        versions=", ".join(f"{package} {version(package)}" for package in _PACKAGES),
    )

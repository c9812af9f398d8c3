"""The self-contained HTML report."""

import base64
from importlib.metadata import version
from importlib.resources import files

from sketchseek.experiments.plots import curves
from sketchseek.experiments.results import Results
from sketchseek.experiments.tables import full_tables, headline_tables

_PACKAGES = ("sketchseek", "numpy", "scipy", "scikit-learn", "numba")


def render_report(results: Results, config: str) -> str:
    import jinja2

    sections = [
        {
            "part": outcome.part,
            "notes": outcome.notes,
            "tables": headline_tables(outcome),
            "details": full_tables(outcome) if outcome.part.best_only else [],
            "pictures": {k: base64.b64encode(png).decode() for k, png in curves(outcome).items()},
        }
        for outcome in results.parts
    ]
    source = files("sketchseek.experiments").joinpath("report.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    return template.render(
        plan=results.plan,
        sections=sections,
        config=config,
        seconds=results.seconds,
        versions=", ".join(f"{package} {version(package)}" for package in _PACKAGES),
    )

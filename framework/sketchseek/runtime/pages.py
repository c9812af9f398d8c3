"""Fill HTML templates, so that users' text stays text."""

from pathlib import Path
from typing import Any


def render_page(template: Path, **values: Any) -> str:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    return environment.from_string(template.read_text("utf-8")).render(values)

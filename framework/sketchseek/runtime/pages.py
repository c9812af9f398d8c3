"""Fill HTML templates, so that users' text stays text."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def render_page(template: Path, shared: Sequence[Path] = (), /, **values: Any) -> str:
    """The template may use others from its own folder and from the ``shared`` ones."""
    import jinja2

    loader = jinja2.FileSystemLoader([template.parent, *shared])
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["png_url"] = _png_url
    return environment.get_template(template.name).render(values)


def _png_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"

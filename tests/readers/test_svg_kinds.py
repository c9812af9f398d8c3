"""SVG as drawing programs export it."""

import gzip

import numpy as np
import pytest

from sketchseek import InputError, read_sketches
from sketchseek.readers.svg import MAX_SVG_BYTES, render_svg

OUTLINE = "M10 40 L50 10 L90 40 V90 H10 Z"


def document(paint='stroke="#000"', before="", box="0 0 100 100", width=2):
    path = f'<path d="{OUTLINE}" fill="none" stroke-width="{width}" {paint}/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{before}{path}</svg>'.encode()


@pytest.mark.parametrize(
    ("paint", "before"),
    [
        ('stroke="var(--ink, #f00)"', ""),
        ('style="--ink: red; stroke: var(--ink, blue)"', ""),
        ('stroke="#00f" style="stroke: light-dark(rgb(255, 0, 0), var(--dark, #fff))"', ""),
        ('style="stroke:#00f;stroke:color(display-p3 0.9175 0.2003 0.1386)"', ""),
        ('stroke="OKLCH(0.628 0.2577 29.23)"', ""),
        (
            'class="pen"',
            "<style>:root { --red: lab(54.29 80.8 69.89); --ink: var(--red) }"
            "@media (prefers-color-scheme: dark) { :root { --ink: white } }"
            "svg > .pen { stroke: var(--ink) }</style>",
        ),
    ],
)
def test_newer_css_colours_draw_as_plain_ones(paint, before):
    expected = render_svg(document('stroke="red"'))
    np.testing.assert_allclose(render_svg(document(paint, before)), expected, atol=1)


@pytest.mark.parametrize("width", [0.1, 0.02])
@pytest.mark.parametrize("page", [None, "-400 -500 900 1200", "-300 -400 700 1000"])
def test_a_hairline_on_a_large_page_is_traced(width, page, tmp_path):
    sheet = '<rect x="{}" y="{}" width="{}" height="{}" fill="#fff"/>'
    before = sheet.format(*page.split()) if page else ""
    (tmp_path / "a.svg").write_bytes(document(before=before, box="-400 -500 900 1200", width=width))
    (tmp_path / "b.svgz").write_bytes(gzip.compress(document()))
    hairline, clean = (sketch.render(48, 0.9, 4) > 0.5 for sketch in read_sketches(tmp_path))
    assert (hairline & clean).sum() > 0.8 * (hairline | clean).sum()


def test_what_multiplies_is_refused():
    chain = "".join(f"--a{n + 1}: {f'var(--a{n})' * 10};" for n in range(9))
    refused = {
        "limit of 200,000 tokens": document(f'style="--a0: x; {chain}" stroke="var(--a9)"'),
        "refers to itself": document('style="--a: var(--a); stroke: var(--a)"'),
        "unpacks to more than": gzip.compress(bytes(MAX_SVG_BYTES + 1), 1),
        "damaged compressed": gzip.compress(document())[:-20],
    }
    for message, content in refused.items():
        with pytest.raises(InputError, match=message):
            render_svg(content)

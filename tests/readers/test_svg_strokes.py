import numpy as np
import pytest
from scipy.spatial import KDTree

from sketchseek import Sketch
from sketchseek.readers.svg import read_svg, render_svg

CURVES = 'd="M10 40Q15 10 50 10T90 40C70 30 60 50 50 40S20 60 15 50z m35 0v40a8 8 0 01-16 0h-9"'


def document(body, more=""):
    page = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"'
    return f'<svg {page} {more} fill="none" stroke="navy">{body}</svg>'.encode()


@pytest.mark.parametrize(
    "transform",
    ["", "translate(20) scale(.5, .8)", "scale(.7)translate(9,30)", "matrix(0 .5 -.9 .1 95 20)"],
)
def test_strokes_lie_where_the_renderer_draws_them(transform):
    content = document(f'<g transform="{transform}"><path {CURVES} transform="scale(.9)"/></g>')
    read, traced = read_svg(content), Sketch.from_image(render_svg(content))
    assert len(read.strokes) == 2
    mine, theirs = (np.argwhere(one.render(128, 0.9, 1) > 0.3) for one in (read, traced))
    assert max(KDTree(a).query(b)[0].max() for a, b in ((mine, theirs), (theirs, mine))) < 3


@pytest.mark.parametrize(
    ("body", "more"),
    [
        (f'<path {CURVES} fill="red"/>', ""),
        (f'<path {CURVES}/><path d="M0 0L99 99" stroke="white"/>', ""),
        (f'<path {CURVES}/><path d="M0 0L99 99" opacity="0"/>', ""),
        (f'<path {CURVES}/><path d="M0 0L99 99" stroke-width="0"/>', ""),
        (f'<path {CURVES}/><defs><path d="M0 0L99 99"/></defs>', ""),
        (f'<path {CURVES}/><circle cx="9" cy="9" r="5"/>', ""),
        (f'<path {CURVES}/><path d="M0 0L900 99"/>', ""),
        (f'<path {CURVES}/><path d="M0 0L9 9 oops L99 99"/>', ""),
        (f'<path {CURVES}/><path d="M0 0L9 9L"/>', ""),
        (f'<path {CURVES}/><path d="M0 0h9v9zl50 50"/>', ""),
        (f'<path {CURVES} transform="rotate(3)"/>', ""),
        (f'<path {CURVES} stroke-width="9"/>', ""),
        (f"<path {CURVES}/>", 'width="50" height="99" preserveAspectRatio="none"'),
    ],
)
def test_anything_else_is_left_to_the_renderer(body, more):
    assert read_svg(document(body, more)).strokes is None

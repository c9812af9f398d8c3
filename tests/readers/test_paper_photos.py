import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from sketchseek import InputError, Sketch, read_sketches
from sketchseek.data.ink import UNEVEN
from tests.drawings import HOUSE, assert_is_drawing, bitmap, drawn, photographed

WOOD = 160, 110, 65


def tilted(strokes, degrees=3):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return [np.array(stroke) @ [[cos, -sin], [sin, cos]] for stroke in strokes]


@pytest.mark.parametrize(
    "scene",
    [
        {"pen": 205, "specks": True},
        {"pen": 185, "shadow": True},
        {"pen": 170, "table": WOOD},
        {"pen": 190, "table": (40, 40, 45)},
        {"pen": 150, "table": (150, 150, 150)},
        {"table": (225, 195, 150), "shadow": True},
        {"table": (240, 240, 240)},
        {"rules": "lines"},
        {"pen": 140, "rules": "squares"},
        {"pen": 140, "table": WOOD, "rules": "lines", "shadow": True, "specks": True, "tilt": -8},
    ],
    ids=str,
)
def test_only_the_pen_is_traced(scene, tmp_path):
    photographed(**scene).save(tmp_path / "a.jpg", quality=85)
    assert_is_drawing(tmp_path / "a.jpg", tilted(HOUSE, scene.get("tilt", 3)))
    assert read_sketches(tmp_path / "a.jpg")[0].unevenness < UNEVEN


@pytest.mark.parametrize("table", [WOOD, (30, 30, 35), (150, 150, 150), (200, 190, 170)], ids=str)
@pytest.mark.parametrize("noise", [0, 3])
def test_a_small_sheet_in_a_large_frame(table, noise):
    frame = Image.new("RGB", (1400, 1000), table)
    sheet = bitmap(scale=2, width=2, paper=(238, 235, 228)).convert("RGBA")
    sheet = sheet.rotate(8, Image.Resampling.BILINEAR, expand=True)
    frame.paste(sheet, (130, 600), sheet)
    grain = noise * np.random.default_rng(0).standard_normal((1000, 1400, 1), np.float32)
    sketch = Sketch.from_image(np.clip(np.asarray(frame) + grain, 0, 255).astype(np.uint8))
    assert_is_drawing(sketch, tilted(HOUSE, 8))
    assert sketch.unevenness < UNEVEN


def test_chalk_on_a_board():
    assert_is_drawing(ImageOps.invert(photographed()), tilted(HOUSE))


def test_a_ladder_is_not_taken_for_ruled_lines():
    ladder = [[(x, -10), (x, 110)] for x in (0, 90)] + [
        [(0, y), (90, y)] for y in range(0, 101, 10)
    ]
    assert_is_drawing(photographed(ladder), tilted(ladder))


def test_a_filled_area_is_not_taken_for_a_shadow():
    photo = photographed(tilt=0)
    ImageDraw.Draw(photo).rectangle((500, 350, 600, 450), (30, 30, 30))
    assert drawn(photo)[135:168, 145:178].min() > 0.9


@pytest.mark.parametrize(
    "scene", [{}, {"shadow": True}, {"table": WOOD}, {"rules": "lines"}], ids=str
)
def test_an_empty_page_is_blank(scene):
    with pytest.raises(InputError, match="blank"):
        Sketch.from_image(photographed([], **scene))


@pytest.mark.parametrize("name", ["char1.png", "char2.png"])
def test_a_real_drawing_is_the_same_in_a_shadow(real_data, name):
    photo = Image.open(real_data / "formats/paper-photos" / name).convert("RGB")
    light = np.where(np.arange(photo.width) < photo.width // 3, 0.6, 1)[:, None]
    assert_is_drawing(np.uint8(np.asarray(photo) * light), photo, pixels=8)

import io
import shutil
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageDraw, ImageOps
from skimage.morphology import thin

from sketchseek import (
    InputError,
    Sketch,
    Source,
    create,
    read_sketch_file,
    read_sketches,
    sketch_files,
)
from sketchseek.data.tracing import _REMOVABLE, _thin
from tests.drawings import HOUSE, assert_is_drawing, bitmap, drawn, ndjson, svg


def assert_is_house(item, pixels=3):
    assert_is_drawing(item, HOUSE, pixels)


def shaded():
    pixels = np.asarray(bitmap(mode="L", pen=90), float)
    light = np.linspace(0.35, 0.9, pixels.shape[1])
    return (pixels * light + np.random.default_rng(0).normal(0, 2, pixels.shape)).astype(np.uint8)


def ruled():
    image = bitmap(pen="#555")
    for y in range(12, image.height, 25):
        image.paste("#aaa", (0, y, image.width, y + 1))
    return ImageChops.darker(image, bitmap(pen="#555"))


BITMAPS = {
    "plain": bitmap,
    "hairline": lambda: bitmap(width=1),
    "tiny": lambda: bitmap(scale=1, width=1),
    "huge": lambda: bitmap(scale=25, width=2),
    "white on black": lambda: bitmap(pen="white", paper="black"),
    "blue on black": lambda: bitmap(pen="blue", paper="black"),
    "yellow": lambda: bitmap(pen="yellow"),
    "faint": lambda: bitmap(pen="#ddd"),
    "black on transparent": lambda: bitmap(paper=(0, 0, 0, 0), mode="RGBA"),
    "white on transparent": lambda: bitmap(pen="white", paper=(0, 0, 0, 0), mode="RGBA"),
    "palette": lambda: bitmap().convert("P"),
    "one bit": lambda: bitmap(mode="1"),
    "cmyk": lambda: bitmap().convert("CMYK"),
    "16 bits": lambda: Image.fromarray(np.asarray(bitmap(mode="L"), np.uint16) * 200 + 3000),
    "floats": lambda: np.asarray(bitmap()) / 255,
    "mask": lambda: np.asarray(bitmap(mode="L")) < 128,
    "shaded paper": shaded,
    "cropped to the ink": lambda: bitmap().crop(ImageOps.invert(bitmap()).getbbox()),
    "grey on transparent": lambda: bitmap(pen=(90, 255), paper=(0, 0), mode="LA"),
    "huge on transparent": lambda: bitmap(scale=26, width=9, paper=(0, 0), mode="LA", pen=(0, 255)),
    "ruled in a notes app": ruled,
}


@pytest.mark.parametrize("form", BITMAPS)
def test_a_bitmap_in_any_form_matches_its_strokes(form):
    assert_is_house(BITMAPS[form]())


def test_line_width_is_taken_out():
    assert_is_house(bitmap(width=14), 5)


@pytest.mark.parametrize(
    "text",
    [
        svg(),
        svg(page='width="210mm" height="297mm"'),
        svg(page='viewBox="-900 -900 2000 2000"'),
        svg(extra='<rect x="-50" y="-50" width="200" height="200" fill="white"/>'),
        svg(extra='<style>.no{display:none}</style><circle class="no" r="30"/>'),
        svg().replace(' xmlns="http://www.w3.org/2000/svg"', ""),
        svg(extra='<filter id="f"><feDropShadow dx="9"/></filter><style>g{filter:url(#f)}</style>'),
        svg([], extra=f'<defs><g id="h">{svg(page="")}</g></defs><use href="#h" x="-20"/>'),
        "\n" + svg(),
        "\ufeff" + svg(),
    ],
)
def test_svg_matches_its_strokes(text, tmp_path):
    (tmp_path / "a.SVG").write_text(text, "utf-8")
    assert_is_house(tmp_path / "a.SVG")


def test_svg_cannot_pull_in_another_file(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "private.png")
    image = f'<image href="{tmp_path / "private.png"}" x="-40" width="30" height="30"/>'
    (tmp_path / "a.svg").write_text(svg(extra=image))
    assert_is_house(tmp_path / "a.svg")


def test_ndjson_keeps_stroke_order_and_ignores_how_it_was_saved(tmp_path):
    path = tmp_path / "a.ndjson"
    path.write_bytes(f"\ufeff{ndjson()}\r\n\r  {ndjson(HOUSE[::-1])} \r\n".encode())
    first, second = read_sketches(path)
    assert (first.name, second.name) == (f"{path}:1", f"{path}:3")
    assert [len(stroke) for stroke in second.strokes] == [4, 3, 5]
    np.testing.assert_array_equal(first.points, Sketch.from_strokes(HOUSE).points)


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    bitmap().transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif)
    assert_is_house(tmp_path / "a.jpg")
    with Image.open(tmp_path / "a.jpg") as opened:
        assert_is_house(opened)


@given(st.floats(1e-3, 1e6), st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))
def test_position_and_size_are_taken_out(scale, x, y):
    moved = [np.array(stroke) * scale + (x, y) for stroke in HOUSE]
    np.testing.assert_allclose(drawn(moved), drawn(HOUSE), atol=0.02)


def test_a_line_is_drawn_centred_at_the_asked_length_and_width():
    ink = Sketch.from_strokes([[(0, 7), (3, 7)]]).render(100, 0.8, 4)
    assert ink[:, 50].sum() == pytest.approx(4, abs=0.1)
    assert ink[50].sum() == pytest.approx(80 + 4, abs=0.3)
    np.testing.assert_allclose(ink, ink[::-1, ::-1], atol=0.05)


def test_a_dot_is_a_sketch():
    assert drawn([[(5, 5)]])[127:129, 127:129].min() > 0.7


def test_a_filled_area_stays_filled():
    image = bitmap()
    image.paste("black", (380, 240, 460, 320))
    assert drawn(image)[135:160, 155:180].min() > 0.9


@pytest.mark.parametrize(
    ("ink", "paper"), [("black", "white"), ("navy", "white"), ("white", (0, 0, 0, 0))]
)
def test_a_filled_icon_is_drawn_as_its_outline(ink, paper):
    shape = [(30, 5), (370, 5), (395, 395), (200, 300), (5, 395)]
    icon = Image.new("RGBA", (400, 400), paper)
    ImageDraw.Draw(icon).polygon(shape, ink)
    assert_is_drawing(icon, [[*shape, shape[0]]])


@pytest.mark.parametrize(
    "stroke", [[(9, 9), (9.5, 9)], [(0, 9), (90, 9)], [(9, 0), (9, 90)], [(0, 0), (90, 60)]]
)
def test_a_lone_dot_or_line_in_a_bitmap(stroke):
    is_dot = stroke[1][0] == 9.5
    assert_is_drawing(bitmap([stroke]), [stroke[:1] if is_dot else stroke])


def test_quick_draw_binary_and_bitmaps_match_their_strokes(tmp_path):
    record = struct.pack("<Q2s?IH", 1, b"NZ", True, 0, len(HOUSE)) + b"".join(
        struct.pack("<H", len(stroke)) + np.uint8(stroke).T.tobytes() for stroke in HOUSE
    )
    (tmp_path / "full_binary_hut.bin").write_bytes(2 * record)
    ink = Sketch.from_strokes(HOUSE).render(28, 0.85, 1.5)
    np.save(tmp_path / "full_numpy_bitmap_hut.npy", np.uint8(255 * ink).reshape(1, 784))
    data = create("dataset", "sketch-folder", path=tmp_path).load()
    assert data.labels.tolist() == ["hut"] * 3
    np.testing.assert_array_equal(data.sketches[1].points, Sketch.from_strokes(HOUSE).points)
    assert_is_drawing(data.sketches[2], HOUSE, pixels=9, spare_ink=0.2)


def test_every_real_sketch_file_is_read_or_is_known_to_be_blank(real_data):
    blank = []
    for folder in ("quickdraw", "paper-photos", "svg-lucide", "svg-svgpathtools", "svg-vpype"):
        for file in sketch_files(Source(real_data / "formats" / folder)):
            try:
                assert all(0.002 < drawn(s).mean() < 0.5 for s, _ in read_sketch_file(file, 10))
            except InputError as error:
                assert "draws nothing" in str(error)
                blank.append(file.name.stem)
    assert blank == ["empty", "empty_path", "text_element"]
    [record] = read_sketches(real_data / "formats/quickdraw/one_record.bin")
    assert [len(stroke) for stroke in record.strokes] == [11, 2, 3, 2, 2, 5]


def test_the_points_of_tu_berlin_sketches_never_change(real_data):
    """The published figures rest on them."""
    files = sketch_files(Source(real_data / "tu-berlin.zip"))[::100]
    points = b"".join(next(read_sketch_file(file))[0].points.tobytes() for file in files)
    assert zlib.crc32(points) == 3188196459


def test_thinning_matches_scikit_image():
    ink = np.pad(np.asarray(bitmap(width=9, mode="L")) < 128, 2)
    expected = thin(ink)
    _thin(ink.ravel(), np.flatnonzero(ink), ink.shape[1], _REMOVABLE)
    np.testing.assert_array_equal(ink, expected)


def test_a_zip_reads_as_its_folder_does(tmp_path):
    folder = tmp_path / "in"
    for name in ("b/10.png", "b/9.png", "a b/é.png", "b/._9.png", "__MACOSX/x.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        bitmap().save(folder / name)
    (folder / "notes.txt").write_text("not a sketch")
    archive = shutil.make_archive(tmp_path / "out", "zip", folder)
    (folder / "b" / "loop").symlink_to(folder)
    for source in (folder, archive):
        names = [sketch.name.removeprefix(f"{source}/") for sketch in read_sketches(source)]
        assert names == ["a b/é.png", "b/9.png", "b/10.png"]


def png(image):
    buffer = io.BytesIO()
    image.save(buffer, "png")
    return buffer.getvalue()


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"", "is empty"),
        ("a.png", b"text", "not a picture"),
        ("a.png", png(bitmap())[:400], "damaged"),
        ("a.png", png(Image.new("L", (50, 50), 255)), "blank"),
        ("a.png", png(Image.new("RGBA", (50, 50))), "blank"),
        ("a.svg", b"<svg", "not valid SVG"),
        ("a.svg", b"<html/>", "not valid SVG"),
        ("a.svg", svg([]).encode(), "draws nothing"),
        ("a.svg", svg(extra="<g>" * 500 + "</g>" * 500).encode(), "deeper than the limit"),
        ("a.ndjson", f"{ndjson()}\n{{".encode(), ":2: is not one JSON object"),
        ("a.ndjson", b'{"drawing": [[[1, 2], [3]]]}', "equal length"),
        ("a.ndjson", b"\n", "is empty"),
        ("a.ndjson", b"[1]", "not one JSON object"),
        ("a.ndjson", b'{"drawing": []}', "no strokes"),
        ("a.ndjson", b'{"drawing": [[[NaN], [3]]]}', "not finite"),
        ("a.ndjson", ndjson().encode("utf-16"), "not UTF-8"),
        ("a.ndjson", b'{"drawing": [], "drawing": []}', "'drawing' is set twice"),
        ("a.bin", bytes(99), "not a drawing in Quick Draw's binary format"),
        ("a.bin", struct.pack("<Q2s?IH", 1, b"NZ", True, 0, 3), ":1: the file ends"),
        ("a.npy", b"text", "not a NumPy file"),
        ("a.npy", npy(np.zeros((2, 784))), "float64 of the shape"),
        ("a.npy", npy(np.eye(2, 784, dtype=np.uint8) * 255)[:-9], ":2: the file ends"),
        ("a.zip", b"PK", "not a readable zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_sketches(tmp_path / name)


@pytest.mark.parametrize("strokes", [[[1, 2, 3]], [["a", "b"]], [[(1, 2), (3,)]], None])
def test_bad_strokes_are_refused(strokes):
    with pytest.raises(InputError, match="stroke"):
        read_sketches(strokes)


def test_missing_and_empty_folders_are_named(tmp_path):
    with pytest.raises(InputError, match="nothing: no such file"):
        Source(tmp_path / "nothing")
    with pytest.raises(InputError, match="holds no sketches"):
        read_sketches(tmp_path)


def test_a_tiny_drawing_on_an_opaque_page_with_alpha_is_not_blank():
    page = Image.new("RGBA", (900, 900), "white")
    page.paste("black", (400, 400, 460, 402))
    with_alpha, without = (Sketch.from_image(one) for one in (page, page.convert("RGB")))
    np.testing.assert_array_equal(with_alpha.points, without.points)

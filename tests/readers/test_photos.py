import io
import os
import sys

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import sketchseek
from sketchseek import (
    File,
    InputError,
    Source,
    photo_pixels,
    photo_size,
    read_label_map,
    read_photo,
)
from sketchseek.readers.images import _heic_format

CORNERS = np.array([[(200, 30, 30), (30, 160, 60)], [(40, 60, 190), (230, 220, 90)]], np.uint8)
PHOTO = CORNERS.repeat(32, axis=0).repeat(48, axis=1)
GREY = PHOTO[..., 1]
# How a camera that was held each way stores an upright picture.
STORED = {
    1: lambda p: p,
    2: np.fliplr,
    3: lambda p: np.rot90(p, 2),
    4: np.flipud,
    5: lambda p: p.swapaxes(0, 1),
    6: np.rot90,
    7: lambda p: np.rot90(p, 2).swapaxes(0, 1),
    8: lambda p: np.rot90(p, -1),
}


def saved(path, image, **options):
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)
    return File.at(path)


def assert_shows(pixels, expected=PHOTO):
    assert (pixels.shape, pixels.dtype) == ((*expected.shape[:2], 3), np.uint8)
    assert np.abs(pixels - np.atleast_3d(expected).astype(int)).mean() < 4


@pytest.fixture(autouse=True, scope="module")
def heic_writer():
    pillow_heif.register_heif_opener()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif", "heic"])
def test_every_orientation_is_read_upright(suffix, tmp_path):
    for orientation, stored in STORED.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        file = saved(tmp_path / f"{orientation}.{suffix}", stored(PHOTO), exif=exif.tobytes())
        assert_shows(read_photo(file))
        assert photo_size(file) == (96, 64)
        with Image.open(file.path) as opened:
            assert_shows(photo_pixels(opened))


@pytest.mark.filterwarnings("ignore:.*EXIF")
@pytest.mark.parametrize("exif", [b"Exif\0\0nonsense", b"Exif\0\0II*\0\x08\0\0\0\x09\0"])
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_broken_exif_does_not_spoil_a_photo(exif, suffix, tmp_path):
    assert_shows(read_photo(saved(tmp_path / f"a.{suffix}", PHOTO, exif=exif)))


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("cmyk.jpg", Image.fromarray(PHOTO).convert("CMYK"), PHOTO),
        ("cmyk.tif", Image.fromarray(PHOTO).convert("CMYK"), PHOTO),
        ("grey.jfif", Image.fromarray(GREY), GREY),
        ("palette.png", Image.fromarray(PHOTO).quantize(4), PHOTO),
        ("palette.gif", Image.fromarray(PHOTO).quantize(4), PHOTO),
        ("bits.png", Image.fromarray(GREY > 99), np.uint8(255) * (GREY > 99)),
        ("alpha.png", Image.fromarray(np.dstack([PHOTO, 0 * GREY + 128])), PHOTO // 2 + 127),
        ("16.png", Image.fromarray(GREY * np.uint16(257)), GREY),
        ("16.pgm", Image.fromarray(GREY * np.uint16(257)), GREY),
        ("16.tif", Image.fromarray((GREY * np.uint16(257)).astype(">u2")), GREY),
        ("float.tif", Image.fromarray(GREY / np.float32(255)), GREY),
        ("a.bmp", Image.fromarray(PHOTO), PHOTO),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_mode_shows_the_same_at_any_size(name, image, expected, tmp_path):
    assert_shows(read_photo(saved(tmp_path / name, image)), expected)
    large = image.resize((1800, 1200), Image.Resampling.NEAREST)
    reduced = np.asarray(Image.fromarray(expected).resize((600, 400), Image.Resampling.NEAREST))
    assert_shows(photo_pixels(large), reduced)


@pytest.mark.parametrize("content", ["png", "webp", "heif"])
def test_the_content_decides_and_not_the_extension(content, tmp_path):
    assert_shows(read_photo(saved(tmp_path / "IMG_1.JPG", PHOTO, format=content)))


def test_a_panorama_keeps_its_shape(tmp_path):
    file = saved(tmp_path / "a.jpg", Image.fromarray(GREY).resize((16000, 800)))
    assert read_photo(file).shape == (400, 8000, 3)


@pytest.mark.parametrize("suffix", ["jpeg", "png", "webp", "avif", "heif", "gif", "bmp"])
def test_a_truncated_photo_is_named(suffix, tmp_path):
    whole = io.BytesIO()
    Image.effect_noise((96, 64), 50).convert("RGB").save(whole, suffix)
    (tmp_path / "cut.jpg").write_bytes(whole.getvalue()[: whole.tell() // 2])
    with pytest.raises(InputError, match=r"cut\.jpg: is .*damaged"):
        read_photo(File.at(tmp_path / "cut.jpg"))


def without_heic(monkeypatch):
    _heic_format.cache_clear()
    monkeypatch.setitem(sys.modules, "pillow_heif", None)


def test_heic_without_the_extra_names_it(tmp_path, monkeypatch):
    file = saved(tmp_path / "a.heic", PHOTO)
    without_heic(monkeypatch)
    with pytest.raises(InputError, match=r"a\.heic: .*pip install 'sketchseek\[heic\]'"):
        read_photo(file)


def test_a_heic_photo_is_indexed_once_the_extra_is_installed(scene_model, tmp_path, monkeypatch):
    (tmp_path / "photos").mkdir()
    saved(tmp_path / "photos" / "a.heic", PHOTO)
    places = {"folder": tmp_path / "photos", "index": tmp_path / "index", "model": scene_model}
    with monkeypatch.context() as patch:
        without_heic(patch)
        assert len(sketchseek.index(**places).skipped) == 1
    assert not sketchseek.index(**places).skipped


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows all of these names")
def test_odd_names_are_read_and_system_files_are_not(tmp_path, monkeypatch):
    names = ["a b.JPG", "café.jpg", 'it\'s "x".jpg', os.fsdecode(b"\xe9t\xe9.jpg"), "~draft.jpg"]
    system = ["._a.jpg", ".thumbnails/a.jpg", "$Recycle.Bin/a.jpg", "#recycle/a.jpg", "Thumbs.db"]
    for name in names + system:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        saved(tmp_path / name, PHOTO, format="jpeg")
    (tmp_path / "again").symlink_to(tmp_path)
    files = Source(tmp_path).files
    assert sorted(str(file.name) for file in files) == sorted(names)
    monkeypatch.chdir(tmp_path)
    for file in [*files, File.at("~draft.jpg")]:
        assert_shows(read_photo(file))


def test_a_16_bit_label_map_keeps_its_values(tmp_path):
    values = np.array([[0, 255], [299, 65535]], np.uint16)
    labels = read_label_map(saved(tmp_path / "a.png", values), [str(n) for n in range(300)])
    np.testing.assert_array_equal(labels, values)


def test_a_jpeg_is_refused_as_a_label_map(tmp_path):
    with pytest.raises(InputError, match=r"a\.png: is a JPEG"):
        read_label_map(saved(tmp_path / "a.png", GREY // 99, format="jpeg"), ["void", "a", "b"])

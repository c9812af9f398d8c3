"""Photos as phones, cameras and editors write them."""

import io
import struct
import sys
from datetime import datetime

import numpy as np
import pytest
import tifffile
from coloraide import Color
from PIL import Image, PngImagePlugin

import sketchseek
from sketchseek import File, InputError, read_photo, read_thumbnail
from sketchseek.readers.metadata import read_metadata
from tests.readers.test_photos import CORNERS, GREY, PHOTO, STORED, assert_shows, saved

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description>
<dc:creator><rdf:Seq><rdf:li>No keyword</rdf:li></rdf:Seq></dc:creator>
<dc:subject><rdf:Bag><rdf:li>Frost</rdf:li><rdf:li>Zürich</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def icc_profile(space, gamma):
    """The smallest RGB profile: three primaries and one curve."""

    def xyz(rgb):
        values = Color(space, rgb).convert("xyz-d50").coords()
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    curve = b"curv\0\0\0\0" + struct.pack(">IH2x", 1, round(gamma * 256))
    tags = {b"wtpt": xyz([1, 1, 1])}
    for name, unit in zip((b"r", b"g", b"b"), np.eye(3).tolist(), strict=True):
        tags |= {name + b"XYZ": xyz(unit), name + b"TRC": curve}
    table, body = struct.pack(">I", len(tags)), b""
    for name, tag in tags.items():
        table += name + struct.pack(">2I", 132 + 12 * len(tags) + len(body), len(tag))
        body += tag
    header = struct.pack(">I4x4s", 128 + len(table) + len(body), b"\2\x10\0\0") + b"mntrRGB XYZ "
    return (header + bytes(12) + b"acsp").ljust(128, b"\0") + table + body


def photo_in(convert):
    corners = [convert(Color("srgb", rgb)) for rgb in (CORNERS.reshape(4, 3) / 255).tolist()]
    corners = np.rint(np.reshape(corners, (2, 2, 3)) * 255).astype(np.uint8)
    return corners.repeat(32, axis=0).repeat(48, axis=1)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("space", ["display-p3-linear", "prophoto-rgb-linear"])
def test_a_profile_is_applied_for_the_model_and_for_thumbnails(space, suffix, tmp_path):
    stored, exif = photo_in(lambda c: np.power(c.convert(space).coords(), 1 / 2)), Image.Exif()
    assert np.abs(stored - PHOTO.astype(int)).mean() > 8
    exif[0x0112] = 6
    options = {"icc_profile": icc_profile(space, 2), "exif": exif.tobytes(), "quality": 100}
    if suffix == "tif":
        del options["quality"]
    file = saved(tmp_path / f"a.{suffix}", STORED[6](stored), **options)
    assert_shows(read_photo(file))
    assert_shows(np.asarray(read_thumbnail(file, 360)))


@pytest.mark.parametrize("profile", [None, b"broken"])
def test_without_a_usable_profile_no_pixel_changes(profile, tmp_path):
    file = saved(tmp_path / "a.png", PHOTO, icc_profile=profile)
    np.testing.assert_array_equal(read_photo(file), PHOTO)


@pytest.mark.parametrize(
    ("space", "points"), [("display-p3", b"\0\x0c\0\x0d"), ("rec2100-pq", b"\0\x09\0\x10")]
)
def test_code_points_stand_for_a_profile(space, points, tmp_path):
    buffer = io.BytesIO()
    stored = photo_in(lambda colour: colour.convert(space).coords())
    Image.fromarray(stored).save(buffer, "avif", quality=100, subsampling="4:4:4")
    head, tail = buffer.getvalue().split(b"colrnclx")
    (tmp_path / "a.avif").write_bytes(head + b"colrnclx" + points + tail[4:])
    # Eight bits of HDR are coarse, and its highlights are dimmed.
    assert np.abs(stored - PHOTO.astype(int)).mean() > 10
    assert np.abs(read_photo(tmp_path / "a.avif") - PHOTO.astype(int)).mean() < 7


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(progressive, tmp_path):
    path = tmp_path / "a.jpg"
    whole = read_photo(saved(path, Image.effect_noise((96, 64), 50), progressive=progressive))
    content = path.read_bytes()
    path.write_bytes(content[:-2])
    np.testing.assert_array_equal(read_photo(path), whole)
    path.write_bytes(content[:-200])
    with pytest.raises(InputError, match="damaged"):
        read_photo(path)


def test_a_long_edit_history_does_not_spoil_a_png(tmp_path):
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", "<rdf:li>saved</rdf:li>" * 200_000, zip=True)
    assert_shows(read_photo(saved(tmp_path / "a.png", PHOTO, pnginfo=notes)))


@pytest.mark.parametrize("white", [1, 255, 65535])
@pytest.mark.parametrize("overshoot", [1.05, 900, np.inf])
def test_a_float_tiff_may_overshoot_white(white, overshoot, tmp_path):
    values = GREY * np.float32(white / 255)
    values[0, 0] = overshoot * white
    assert_shows(read_photo(saved(tmp_path / "a.tif", values)), GREY)


@pytest.mark.parametrize(("size", "expected"), [((3000, 4), (360, 1)), ((1, 9000), (1, 360))])
def test_a_thin_picture_has_a_thumbnail(size, expected, tmp_path):
    assert read_thumbnail(saved(tmp_path / "a.png", Image.new("RGB", size)), 360).size == expected


def test_public_readers_take_a_plain_path(tmp_path):
    path = saved(tmp_path / "a.png", GREY // 99).path
    assert sketchseek.photo_size(path) == sketchseek.read_image(path).size == (96, 64)
    assert sketchseek.read_label_map(path, ["void", "a", "b"]).shape == (64, 96)
    assert read_photo(path).shape == (64, 96, 3)
    with pytest.raises(InputError, match=r"b\.png: cannot be read"):
        next(sketchseek.read_sketch_file(str(tmp_path / "b.png")))


def write_dng(path, preview=None, orientation=1):
    """A sensor that saw only red light, behind a preview if one is given."""
    sensor = np.zeros((128, 192), np.uint16)
    sensor[::2, ::2] = 40_000
    camera = [
        (50706, "B", 4, (1, 4, 0, 0)),
        (274, "H", 1, orientation),
        (271, "s", 0, "Maker"),
        (272, "s", 0, "Camera"),
    ]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as tiff:
        if preview is not None:
            tiff.write(preview, subfiletype=1, subifds=1, extratags=camera, metadata=None)
        tiff.write(sensor, photometric="cfa", extratags=camera + mosaic, metadata=None)
    return path


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_raw_file_shows_its_preview_upright(orientation, tmp_path):
    large = PHOTO.repeat(7, axis=0).repeat(7, axis=1)
    path = write_dng(tmp_path / "a.DNG", STORED[orientation](large), orientation)
    assert_shows(read_photo(path), large)


@pytest.mark.parametrize("preview", [None, PHOTO], ids=["none", "tiny"])
def test_a_raw_file_with_no_useful_preview_is_developed_at_half_size(preview, tmp_path):
    pixels = read_photo(write_dng(tmp_path / "a.dng", preview))
    assert pixels.shape == (64, 96, 3)
    assert pixels[..., 0].min() > 200 > 50 > pixels[..., 1:].max()


def test_a_raw_file_that_cannot_be_read_says_why(tmp_path, monkeypatch):
    (tmp_path / "a.nef").write_bytes(b"nonsense" * 99)
    with pytest.raises(InputError, match=r"a\.nef: is damaged"):
        read_photo(tmp_path / "a.nef")
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with pytest.raises(InputError, match=r"pip install 'sketchseek\[raw\]'"):
        read_photo(tmp_path / "a.nef")


def dated(taken):
    exif = Image.Exif()
    exif[0x0132] = "2024:04:04 04:00:00"  # when it was edited
    exif.get_ifd(0x8769)[0x9003] = taken
    return exif


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif"])
def test_the_date_and_keywords_are_read(suffix, tmp_path):
    exif = dated("2019:03:21 11:04:22")
    exif[0x9C9E] = "Frost;Yard\0".encode("utf-16le")
    file = saved(tmp_path / f"a.{suffix}", PHOTO, exif=exif, xmp=XMP)
    assert read_metadata(file) == (datetime(2019, 3, 21, 11, 4, 22), ("Frost", "Zürich", "Yard"))


@pytest.mark.parametrize("taken", ["0000:00:00 00:00:00", "    :  :     :  :  ", ""])
def test_a_broken_field_spoils_no_other(taken, tmp_path):
    file = saved(tmp_path / "a.jpg", PHOTO, exif=dated(taken), xmp=XMP)
    assert read_metadata(file) == (None, ("Frost", "Zürich"))
    file = saved(tmp_path / "a.jpg", PHOTO, exif=dated("2019:03:21 11:04:22"), xmp=XMP[:99])
    assert read_metadata(file) == (datetime(2019, 3, 21, 11, 4, 22), ())


def test_real_files(real_data):
    photos = real_data / "formats" / "photos"
    assert (
        str(read_metadata(File.at(photos / "date-priority-test.jpg")).taken.date()) == "2023-02-02"
    )
    assert read_metadata(File.at(photos / "picasa.jpg")).keywords == ("Frost", "Yard")
    cases = real_data / "cases" / "photos"
    for name in ("display-p3.jpg", "prophoto.jpg", "no-end-marker.jpg", "long-edit-history.png"):
        assert_shows(read_photo(cases / name), read_photo(cases / "clean.jpg"))

"""Each pixel gets the name, and each outline the place, that its annotator gave it."""

import base64

import numpy as np
import pytest
from PIL import Image

from sketchseek import InputError
from tests.plugins.datasets.files import coco, load, named, photo, save, write

VALUES = np.array([[0, 1, 2], [2, 1, 0]], np.uint8)
NAMES = [["void", "tree", "car"], ["car", "tree", "void"]]
COLOURS = np.array([(0, 0, 0), (9, 200, 9), (128, 0, 0)], np.uint8)
LABELMAP = "# label:color_rgb:parts:actions\ntree:9,200,9::\nbackground:0,0,0::\ncar:128,0,0::\n"


@pytest.fixture
def voc(tmp_path):
    photo(tmp_path / "JPEGImages" / "a.jpg")
    save(tmp_path / "SegmentationClass" / "a.png", VALUES)
    return tmp_path


@pytest.mark.parametrize("form", ["grey", "colour", "palette"])
def test_cvats_labelmap_names_the_classes(form, voc):
    write(voc / "labelmap.txt", LABELMAP)
    image = Image.fromarray(
        {"grey": VALUES, "colour": COLOURS[VALUES], "palette": 2 - VALUES}[form]
    )
    if form == "palette":
        image.putpalette(COLOURS[::-1].tobytes())
    image.save(voc / "SegmentationClass" / "a.png")
    data = load(voc, "voc")
    assert named(data, data.train[0]).tolist() == NAMES


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("classes.txt", "background\ntree\ncar"),
        ("labels.txt", "__ignore__\n_background_\ntree\ncar"),
    ],
)
def test_other_lists_beside_voc_folders_name_the_classes(name, content, voc):
    write(voc / name, content)
    data = load(voc, "voc")
    assert named(data, data.train[0]).tolist() == NAMES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("labelmap.txt", "tree:9,200,9::", "has the colour 128,0,0, which is not in labelmap.txt"),
        ("labelmap.txt", "tree", "'tree' must be like"),
        ("labelmap.txt", "tree:9,200,9::\ncar:9,200,9::", "another class's colour"),
        ("classes.txt", "tree\ncar", "must begin with `background`"),
    ],
)
def test_a_list_that_does_not_fit_is_refused(name, content, message, voc):
    save(voc / "SegmentationClass" / "a.png", COLOURS[VALUES])
    write(voc / name, content)
    with pytest.raises(InputError, match=message):
        load(voc, "voc").train[0].labels()


def test_a_blank_first_line_is_the_value_0(tmp_path):
    photo(tmp_path / "images" / "a.jpg")
    save(tmp_path / "labels" / "a.png", VALUES)
    write(tmp_path / "classes.txt", "\ntree\ncar\nunused\n")
    data = load(tmp_path, "scene-folder")
    assert named(data, data.train[0]).tolist() == NAMES
    write(tmp_path / "classes.txt", "\nvoid\ntree\ncar\n")
    with pytest.raises(InputError, match=r"classes\.txt:1: is blank"):
        load(tmp_path, "scene-folder")


def labelme_json(root, **fields):
    shape = {"label": "cat", "points": [[0, 0], [4, 4]], "shape_type": "rectangle"}
    photo(root / "a.jpg", 8, 8)
    write(root / "a.json", {"shapes": [shape], "imagePath": "a.jpg", **fields})


def declaring_16(reader, root):
    """A photo of 8 × 8 with a cat from 0 to 4."""
    if reader == "coco":
        coco(root / "all.json", "a", root, size=16)
    elif reader == "labelme-json":
        labelme_json(root, imageWidth=16, imageHeight=16)
    else:
        points = "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in ("00", "40", "44", "04"))
        size = "<imagesize><nrows>16</nrows><ncols>16</ncols></imagesize>"
        cat = f"<object><name>cat</name><polygon>{points}</polygon></object>"
        photo(root / "Images" / "a.jpg", 8, 8)
        write(root / "Annotations" / "a.xml", f"<annotation>{size}{cat}</annotation>")


@pytest.mark.parametrize("reader", ["coco", "labelme-json", "labelme-xml"])
def test_a_declared_size_is_checked_against_the_photo(reader, tmp_path):
    declaring_16(reader, tmp_path)
    with pytest.raises(
        InputError, match=r"declares a as 16 × 16, and the photo is 8 × 8.*outlines_in"
    ):
        load(tmp_path, reader)
    for frame, side in (("declared", 16), ("photo", 8)):
        labels = load(tmp_path, reader, outlines_in=frame).train[0].labels()
        assert (labels.shape, labels.sum()) == ((side, side), 5 * 5)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"imageWidth": None, "imageHeight": None},
        {"imageWidth": 8, "imageHeight": 8, "imagePath": "/home/someone/photos/a.jpg"},
        {"imageWidth": 8, "imageHeight": 8, "imagePath": "C:\\Users\\someone\\a.jpg"},
    ],
)
def test_labelme_json_with_no_size_or_an_absolute_path(fields, tmp_path):
    labelme_json(tmp_path, **fields)
    [scene] = load(tmp_path, "labelme-json").train
    assert (scene.photo().shape, scene.labels().shape) == ((8, 8, 3), (8, 8))


def test_labelme_json_takes_the_size_of_an_embedded_photo(tmp_path):
    photo(tmp_path / "other.png", 6, 9)
    labelme_json(
        tmp_path, imageData=base64.b64encode((tmp_path / "other.png").read_bytes()).decode()
    )
    assert load(tmp_path, "labelme-json").train[0].labels().shape == (6, 9)


def test_labelme_json_reads_no_photo_from_outside_its_set(tmp_path):
    photo(tmp_path / "private.jpg", 8, 8)
    labelme_json(tmp_path / "set", imagePath=str(tmp_path / "private.jpg"))
    with pytest.raises(InputError, match=r"private\.jpg is not in the data set"):
        load(tmp_path / "set", "labelme-json")


def test_the_shared_cases(real_data):
    data = load(real_data / "cases/datasets/voc-labelmap", "voc")
    assert set().union(*map(data.objects_in, data.train)) == {"tree", "car"}
    data = load(real_data / "cases/datasets/classes-blank-first-line", "scene-folder")
    assert data.classes == ["void", "sky", "tree", "car"]
    assert data.objects_in(data.train[0]) == {"sky", "tree", "car"}

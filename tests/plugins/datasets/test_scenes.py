import hashlib
import json
import shutil
import unicodedata
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from sketchseek import InputError, create, download
from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node
from sketchseek.testing import check
from tests.plugins.datasets.files import named, photo, save
from tests.searching import near_layouts

LABELS = np.array([[1, 1, 2], [0, 2, 255]], np.uint8)


def load(path, reader, **params):
    """As a user gives it: by path alone."""
    found = named_dataset(Node(str(path), "test")).plain()
    assert found["name"] == reader
    dataset = create("dataset", reader, path=found["path"], **params)
    check("dataset", dataset)
    return dataset.load()


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b.1", "c"):
        photo(tmp_path / "set" / "images" / f"{name}.JPG")
        save(tmp_path / "set" / "labels" / f"{name}.png", LABELS)
    (tmp_path / "set" / "classes.txt").write_bytes(b"\xef\xbb\xbfvoid\r\n no \r\nsky\r\n\r\n")
    return tmp_path / "set"


def test_a_labelled_folder_or_its_zip(folder, tmp_path):
    save(folder / "attributes" / "red" / "a.png", LABELS == 1)
    (folder / "database.txt").write_text("images/b.1.JPG\n\n")
    (folder / "queries.txt").write_text("c")
    (folder / "text_queries.jsonl").write_text('{"text": "sky", "relevant": ["b.1"]}\n')
    for path in (folder, shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set")):
        data = load(path, "scene-folder")
        assert [[s.name for s in part] for part in (data.train, data.database, data.queries)] == [
            ["a"],
            ["b.1"],
            ["c"],
        ]
        assert named(data, data.train[0]).tolist() == [["no", "no", "sky"], ["void", "sky", "void"]]
        np.testing.assert_array_equal(data.train[0].attributes()["red"], LABELS == 1)
        assert (data.attributes, data.texts[0].relevant) == (["red"], {"b.1"})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "labels/a.png").unlink(), r"a\.JPG: has no label map"),
        (lambda f: (f / "images/a.JPG").unlink(), r"a\.png: has no photo"),
        (lambda f: (f / "classes.txt").unlink(), "needs a classes.txt"),
        (lambda f: (f / "classes.txt").write_text("void\n\nsky"), "classes.txt:2: is blank"),
        (lambda f: (f / "train.txt").write_text("aa"), "train.txt: unknown photo 'aa'.*mean 'a'"),
        (lambda f: [(f / n).write_text("a") for n in ("train.txt", "queries.txt")], "both for"),
        (lambda f: save(f / "labels/a.png", LABELS[:1]), "is 3 × 1, and its photo is 3 × 2"),
        (lambda f: save(f / "labels/a.png", LABELS // 2), "has the value 127"),
        (lambda f: save(f / "labels/a.png", np.dstack([LABELS, LABELS, 0 * LABELS])), "in colour"),
    ],
)
def test_a_faulty_folder_names_the_file_and_cause(folder, spoil, message):
    spoil(folder)
    with pytest.raises(InputError, match=message):
        load(folder, "scene-folder").train[0].labels()


def test_lists_match_names_however_they_are_typed(folder):
    decomposed = unicodedata.normalize("NFD", "café")
    photo(folder / "images" / f"{decomposed}.jpg")
    save(folder / "labels" / f"{decomposed}.png", LABELS)
    (folder / "classes.txt").write_text("Void\nno\nsky")
    (folder / "database.txt").write_text('café\n"C:\\set\\images\\c.JPG"\n', "utf-8")
    (folder / "text_queries.jsonl").write_text('{"text": "sky", "relevant": ["images/c.JPG"]}')
    data = load(folder, "scene-folder")
    assert [scene.name for scene in data.database] == [decomposed, "c"]
    assert data.texts[0].relevant == {"c"}
    assert data.objects_in(data.train[0]) == {"no", "sky"}


def test_coco_splits_whose_photos_share_a_name(tmp_path):
    for split, shade in (("train", 0), ("valid", 255)):
        save(tmp_path / split / "1.png", np.full((4, 4, 3), shade, np.uint8))
        record = {
            "images": [{"id": 1, "file_name": "1.png", "width": 4, "height": 4}],
            "categories": [{"id": 7, "name": "cat"}],
            "annotations": [{"image_id": 1, "category_id": 7, "bbox": [0, 0, 2, 2]}],
        }
        (tmp_path / split / "_annotations.coco.json").write_text(json.dumps(record))
    data = load(tmp_path, "coco")
    assert [scene.photo().max() for scene in (*data.train, *data.database)] == [0, 255]
    assert named(data, data.database[0]).diagonal()[[1, 3]].tolist() == ["cat", "void"]


def test_sift_flows_official_layout(tmp_path):
    (tmp_path / "SemanticLabels" / "all").mkdir(parents=True)
    for name in "abc":
        photo(tmp_path / "Images" / "all" / f"{name}.jpg")
        savemat(
            tmp_path / "SemanticLabels" / "all" / f"{name}.mat", {"S": [[28, 28, 8], [0, 33, 1]]}
        )
    (tmp_path / "TestSet1.txt").write_text("all\\b.jpg\nall\\c.jpg\n")
    data = load(tmp_path, "siftflow")
    assert [len(part) for part in (data.train, data.database, data.queries)] == [1, 1, 1]
    assert named(data, data.train[0]).tolist() == [
        ["sky", "sky", "car"],
        ["void", "window", "awning"],
    ]


def test_sun09_with_its_matlab_split(tmp_path):
    def entry(name, objects):
        photo(tmp_path / "Images" / "static_sun09_database" / name, 20, 20)
        shapes = [(o, {"x": [0, size, size, 0], "y": [0, 0, size, size]}) for o, size in objects]
        return ({"filename": name, "object": np.array(shapes, [("name", "O"), ("polygon", "O")])},)

    splits = {
        "Dtraining": [entry("a.jpg", [("Window crop", 4), ("wall", 15)])],
        "Dtest": [entry("b.jpg", [("wall", 9)]), entry("c.jpg", [("wall", 9)])],
    }
    savemat(
        tmp_path / "sun09_groundTruth.mat",
        {k: np.array(v, [("annotation", "O")]) for k, v in splits.items()},
    )
    data = load(tmp_path, "sun09")
    assert named(data, data.train[0]).diagonal()[[2, 10, 18]].tolist() == ["window", "wall", "void"]
    assert (data.database[0].name, data.queries[0].name) == ("b", "c")


def test_untidy_labelme_xml(tmp_path):
    def item(name, size, deleted=0):
        points = "".join(
            f"<pt><x>\n{x}\n</x><y>{y}</y></pt>" for x, y in ((0, 0), (size, 0), (0, size))
        )
        fields = f"<name>{name}</name><deleted>{deleted}</deleted><polygon>{points}</polygon>"
        return f"<object>{fields}</object>"

    photo(tmp_path / "Images" / "a.jpg", 20, 20)
    (tmp_path / "Annotations").mkdir()
    items = (
        item("\nCar  occluded\n", 9) + item("bus", 5, 1) + item("", 3) + "<note>R&D \x01 é</note>"
    )
    (tmp_path / "Annotations" / "a.xml").write_text(
        f"\n<annotation>{items}</annotation>", "latin-1"
    )
    data = load(tmp_path, "labelme-xml")
    assert named(data, data.train[0]).diagonal()[[1, 9]].tolist() == ["car", "void"]


def test_a_downloaded_tar_is_unpacked(server, folder):
    shutil.make_archive(server.folder / "set", "tar", folder)
    digest = hashlib.sha256((server.folder / "set.tar").read_bytes()).hexdigest()
    assert (
        len(load(download("x", f"{server.url}/set.tar", f"sha256:{digest}"), "scene-folder").train)
        == 3
    )


def test_labelme_json_agrees_with_the_voc_export_of_it(real_data):
    drawn = load(real_data / "formats/labelme-json/semantic_segmentation", "labelme-json")
    exported = load(real_data / "formats/voc", "voc")
    assert len(drawn.train) == 3
    for ours, theirs in zip(drawn.train, exported.train, strict=True):
        assert np.mean(named(drawn, ours) == named(exported, theirs)) > 0.95


def test_every_labelme_shape_and_embedded_photos(real_data):
    data = load(real_data / "formats/labelme-json/primitives", "labelme-json")
    assert data.objects_in(data.train[0]) == {"rectangle", "circle", "polygon", "octagon"}
    embedded = load(real_data / "formats/labelme-json/tutorial/apc2016_obj3.json", "labelme-json")
    assert embedded.train[0].photo().shape == (454, 605, 3)


def test_real_labelme_xml_with_a_mask(real_data):
    data = load(real_data / "formats/labelme-xml", "labelme-xml")
    rows, columns = np.nonzero(named(data, data.train[0]) == "license plate")
    assert (2.5 * columns.mean(), 2.5 * rows.mean()) == pytest.approx((1508, 1689), abs=10)


def test_coco_panoptic_agrees_with_its_run_length_form(real_data):
    path = real_data / "formats/coco-panoptic"
    pictured = load(path, "coco")
    encoded = load(path, "coco", annotations=["panoptic_coco_detection_format.json"])
    assert {"person", "sky", "tree"} <= pictured.objects_in(pictured.train[0])
    for ours, theirs in zip(pictured.train, encoded.train, strict=True):
        np.testing.assert_array_equal(named(pictured, ours), named(encoded, theirs))


def test_coco_instances_cover_their_stated_area(real_data):
    data = load(real_data / "coco-sample.zip", "coco")
    with zipfile.ZipFile(real_data / "coco-sample.zip") as archive:
        record = json.loads(archive.read("coco-sample/annotations/instances_train2017.json"))
    stated = sum(one["area"] for one in record["annotations"] if one["category_id"] == 1)
    painted = sum((named(data, scene) == "person").sum() for scene in data.train)
    assert (len(data.train), painted) == (50, pytest.approx(stated, rel=0.12))


def test_msrc_has_its_standard_split(real_data):
    data = load(real_data / "msrc.zip", "msrc")
    assert [len(part) for part in (data.train, data.database, data.queries)] == [276 + 59, 128, 128]
    assert len(set().union(*map(data.objects_in, data.train))) == 21


def test_the_sift_flow_protocol_has_its_stated_statistics(real_data):
    data = create("dataset", "siftflow").load()
    assert list(map(len, (data.train, data.database, data.queries, data.texts))) == [
        1182,
        1200,
        300,
        93,
    ]
    relevant = near_layouts(data, objects=21)
    answered = relevant.any(axis=1)
    assert (~answered).sum() == pytest.approx(57, abs=3)
    assert relevant[answered].mean() == pytest.approx(0.03, abs=0.01)

"""Tables and captions."""

import json
import shutil

import numpy as np
import pytest

from sketchseek import InputError, Sketch, create
from sketchseek.testing import check
from tests.drawings import write_folder
from tests.plugins.datasets.files import coco, load, photo, write

CLEAN = "path,label,split\nimg/a.png,cat,train\nimg/b.png,dog,train\nimg/c.png,cat,test\n"


@pytest.fixture
def root(tmp_path):
    for shade, name in enumerate("abc"):
        photo(tmp_path / "set" / "img" / f"{name}.png", shade=shade)
    return tmp_path / "set"


def rows(data):
    """Each photo's shade, which tells which it is, with its label and split."""
    shades = [int(one.max()) for one in data.read("image")]
    return list(zip(shades, data.labels.tolist(), data.splits.tolist(), strict=True))


EXPECTED = [(0, "cat", "train"), (1, "dog", "train"), (2, "cat", "test")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("/", "\\").replace("\n", "\r\n"),
        "My photos,,\n\n" + CLEAN.replace(",", " , ").replace("test", "Test") + ",,\n\n",
        CLEAN.replace(",", "\t").replace("path", "File Name").replace("label", "CLASS"),
        CLEAN.replace("img/", "").replace(".png", ""),
        CLEAN.replace("img/", "C:/Users/someone/pictures/"),
    ],
    ids=["clean", "windows", "title", "tabs", "stems", "another machine's paths"],
)
def test_a_table_however_it_was_saved(content, root):
    write(root / "list.csv", content)
    archive = shutil.make_archive(root.with_name("packed"), "zip", root.parent, "set")
    for path in (root / "list.csv", root, archive):
        data = load(path, "table", view="image")
        assert (rows(data), data.names.tolist()) == (EXPECTED, ["a.png", "b.png", "c.png"])


def test_a_table_for_each_split_with_columns_of_other_names(root):
    write(root / "lists/train.csv", "id,breed\n../img/a.png,cat\n../img/b.png,dog")
    write(root / "lists/test.csv", "id,breed\nc,cat")
    write(root / "lists/sample_submission.csv", "id,breed\nc,dog")
    columns = {"path": "id", "label": "breed"}
    assert (
        rows(create("dataset", "table", path=root, columns=columns, view="image").load())
        == EXPECTED
    )


def test_the_pictures_of_a_table_are_among_its_sources(root):
    write(root / "list.csv", CLEAN)
    found = create("dataset", "table", path=root / "list.csv").sources()
    assert found == [root / "list.csv", *(root / "img" / f"{name}.png" for name in "abc")]


def test_several_labels_in_rows_or_in_a_cell(root):
    write(root / "list.csv", "path,label\na,cat\na,dog\nb,dog\nc,cat")
    flags = [[True, True], [False, True], [True, False]]
    assert load(root, "table").labels.tolist() == flags
    write(root / "list.csv", "path,label\na,cat; dog\nb,dog\nc,cat")
    with pytest.raises(InputError, match=r"list\.csv:2: 'cat; dog' could be one label or several"):
        load(root, "table")
    assert load(root, "table", label_separator=";").labels.tolist() == flags
    assert load(root, "table", label_separator="").labels[0] == "cat; dog"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("img/a.png,cat\nimg/b.png,dog", r":1: needs a header that names a column `path`"),
        ("", "is empty"),
        ("path,label\n", "has no rows"),
        ("path,label\nimg/z.png,cat", r":2: there is no picture 'img/z\.png'"),
        ("path,label\nother/a.png,cat", r":2: there is no picture 'other/a\.png'"),
        ("path,label\na,cat\nb,", r":3: b\.png has no label"),
        ("path,label\n,cat", ":2: needs the path of one picture"),
        ("path,label,label\na,cat,dog", "two columns named 'label'"),
        ("path,caption\na,a cat, asleep", r":2: has 3 cells, and the header 2"),
        ('path,caption\na,"a cat\nb,a dog', ":2: has a stray double quote"),
        ("path,label,split\na,cat,0\nb,dog,1", r"has the splits 0, 1.*dataset\.splits="),
        ("path,label,split\na,cat,train\nb,dog,test\nc,cat,", "not clear what the rest is for"),
        ("path,label,split\na,cat,train\na,cat,test", "both for training and for testing"),
    ],
)
def test_a_faulty_table_names_the_line_and_cause(content, message, root):
    write(root / "list.csv", content)
    with pytest.raises(InputError, match=rf"list\.csv.*{message}"):
        load(root / "list.csv", "table")


def test_a_table_of_drawings_gives_sketches(doodles, tmp_path):
    write_folder(tmp_path, doodles.subset([0, 12]))
    write(tmp_path / "list.csv", "file,label\nboat/0.png,ship\ncar/1.png,auto")
    data = load(tmp_path / "list.csv", "table")
    assert isinstance(data.read("sketch")[1], Sketch)
    assert data.labels.tolist() == ["ship", "auto"]


CAPTIONS = {"train": {"a": ["A cat, asleep", 'A "cat"'], "b": ["A dog"]}, "test": {"c": ["Pets"]}}


def as_coco(root):
    for part, photos in CAPTIONS.items():
        images = [{"id": name, "file_name": f"{name}.png"} for name in photos]
        texts = [{"image_id": name, "caption": f"{t}\n"} for name in photos for t in photos[name]]
        write(root / f"captions_{part}2017.json", {"images": images, "annotations": texts})
    write(root / "results.json", [{"image_id": "c", "caption": "A guess"}])
    return "coco-captions"


def as_karpathy(root):
    images = [
        {"filename": f"{name}.png", "split": part, "sentences": [{"raw": text} for text in texts]}
        for part, photos in CAPTIONS.items()
        for name, texts in photos.items()
    ]
    write(root / "dataset.json", {"images": images})
    return "coco-captions"


def as_csv(root):
    lines = ['a.png,"A cat, asleep",train', 'a.png,"A ""cat""",train', "b.png,A dog,train"]
    write(root / "captions.txt", "\n".join(["image,caption,split", *lines, "c.png,Pets,test"]))
    return "table"


def as_json_lines(root):
    for part, photos in CAPTIONS.items():
        lines = [json.dumps({"photo": name, "captions": texts}) for name, texts in photos.items()]
        write(root / f"captions_{part}.jsonl", "\n".join(lines))
    return "table"


@pytest.mark.parametrize("form", [as_coco, as_karpathy, as_csv, as_json_lines])
def test_each_caption_is_a_query_for_its_photo_and_in_its_split(form, root):
    data = load(root, form(root))
    photos, texts = data.subset(data.having("image")), data.subset(data.having("text"))
    letters = ["abc"[one.max()] for one in photos.read("image")]
    letter_of, found = dict(zip(photos.pairs, letters, strict=True)), {"train": {}, "test": {}}
    for text, pair, split in zip(texts.views["text"], texts.pairs, texts.splits, strict=True):
        found[split].setdefault(letter_of[pair], []).append(text)
    assert found == CAPTIONS
    assert photos.splits.tolist() == ["train", "train", "test"]
    assert [one.relevant for one in texts.judgements] == [{pair} for pair in texts.pairs]
    np.testing.assert_array_equal(photos.pairs, photos.names)


def test_beside_outlines_captions_are_read_for_text_queries_only(root):
    as_coco(root)
    coco(root / "instances.json", "z", root / "img")
    assert len(load(root, "coco").train) == 1
    assert load(root, "coco-captions", wanted="text").having("text").sum() == 4


@pytest.mark.parametrize("form", [as_coco, as_csv])
def test_the_readers_conform(form, root):
    check("dataset", create("dataset", form(root), path=root))
    check("dataset", create("dataset", "photo-folder", path=root))

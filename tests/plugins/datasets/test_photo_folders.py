import shutil

import numpy as np
import pytest

import sketchseek
from sketchseek import InputError
from tests.drawings import write_folder
from tests.plugins.datasets.files import load, save, write


def noise(root, *names):
    for seed, name in enumerate(names):
        save(root / name, np.random.default_rng(seed).integers(0, 256, (8, 8, 3), np.uint8))


def test_classes_and_a_split_come_from_the_folders(tmp_path):
    names = ["train/cat/1.png", "train/dog/1.png", "test/cat/2.png"]
    noise(tmp_path / "set", *names)
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set")
    for path in (tmp_path / "set", archive):
        data = load(path, "photo-folder", wanted="image")
        assert data.names.tolist() == names
        assert data.labels.tolist() == ["cat", "dog", "cat"]
        assert data.splits.tolist() == ["train", "train", "test"]
        assert data.read("image")[2].shape == (8, 8, 3)


def test_photos_with_no_folders_have_no_labels(tmp_path):
    noise(tmp_path, "1.png", "2.png")
    data = load(tmp_path, "photo-folder", wanted="image")
    assert (len(data), data.labels, data.splits) == (2, None, None)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("test/3.png", r"3\.png: has no category"),
        ("val/images/3.png", "val has none of the classes that train"),
    ],
)
def test_a_part_without_classes_is_refused_or_left_out(other, message, tmp_path):
    noise(tmp_path, "train/cat/1.png", "train/dog/2.png", other)
    with pytest.raises(InputError, match=message):
        load(tmp_path, "photo-folder")
    assert load(tmp_path, "photo-folder", splits={"train": "train"}).labels.tolist() == [
        "cat",
        "dog",
    ]


def test_the_task_picks_the_reader_and_else_the_pictures_do(doodles, tmp_path, capsys):
    drawings, photos = write_folder(tmp_path / "a", doodles.subset([0, 12])), tmp_path / "b"
    noise(photos, "cat/1.png", "dog/2.png")
    assert "image" in load(drawings, "photo-folder", wanted="image").views
    assert len(load(photos, "sketch-folder", wanted="sketch").sketches) == 2
    with sketchseek.show_progress():
        load(drawings, "sketch-folder"), load(photos, "photo-folder")
    said = capsys.readouterr().err
    assert f"{drawings}: its pictures look like sketches" in said
    assert f"{photos}: its pictures look like photos" in said


def test_sketches_beside_photos_are_paired_by_name(doodles, tmp_path):
    noise(tmp_path / "photo", "boat/n_1.png", "boat/n_2.png", "car/n_1.png")
    drawn = write_folder(tmp_path / "sketch", doodles.subset([0, 1, 12]))
    for old, new in (("boat/0", "boat/n_2-1"), ("boat/1", "boat/free"), ("car/2", "car/n_1")):
        (drawn / f"{old}.png").rename(drawn / f"{new}.png")
    data = load(tmp_path, "photo-folder", wanted="image")
    together = {frozenset(data.names[data.pairs == pair].tolist()) for pair in data.pairs}
    assert {own for own in together if len(own) > 1} == {
        frozenset({"photo/boat/n_2.png", "sketch/boat/n_2-1.png"}),
        frozenset({"photo/car/n_1.png", "sketch/car/n_1.png"}),
    }
    assert data.having("sketch").tolist() == [name.startswith("sketch") for name in data.names]
    sketches = load(tmp_path, "sketch-folder", wanted="sketch")
    assert sketches.labels.tolist() == ["boat", "boat", "car"]
    assert list(load(tmp_path, "photo-folder", view="image").views) == ["image"]


def test_sketchys_transformed_copies_are_not_classes(tmp_path):
    crops = ("tx_000000000000", "tx_000100000000")
    noise(tmp_path, *(f"photo/{crop}/{name}/1.png" for crop in crops for name in ("cat", "dog")))
    assert load(tmp_path, "photo-folder").labels.tolist() == ["cat", "dog"]


def test_notes_beside_the_folders_do_not_change_the_reader(tmp_path):
    noise(tmp_path, "cat/1.png", "dog/1.png")
    write(tmp_path / "about.json", {"caption": "Pets"})
    write(tmp_path / "README.txt", "Image: text")
    assert len(load(tmp_path, "photo-folder")) == 2

"""Nothing that a set holds out is trained on, however its parts are named and laid out."""

import numpy as np
import pytest

import sketchseek
from sketchseek import InputError
from tests.drawings import ndjson, write_folder
from tests.plugins.datasets.files import coco, load, named, parts, photo, save, write


def coco_files(root, *stems):
    for stem, name in zip(stems, "abcd", strict=False):
        coco(root / "annotations" / f"{stem}.json", name, root / "images")


@pytest.mark.parametrize(
    ("stems", "expected"),
    [
        (["instances_trainval", "instances_test"], (["a"], ["b"])),
        (["Train", "TEST"], (["a"], ["b"])),
        (["train_val", "testing"], (["a"], ["b"])),
        (["train2017", "val2017", "test2017"], (["a"], ["c"])),
        (["carnival", "harbour"], (["a", "b"], [])),
    ],
)
def test_the_names_of_coco_files_give_the_split(stems, expected, tmp_path):
    coco_files(tmp_path, *stems)
    assert parts(load(tmp_path, "coco")) == expected


@pytest.mark.parametrize(
    ("stems", "problem"),
    [
        (["instances_val2017"], "nothing is named for training"),
        (["val", "test"], "nothing is named for training"),
        (["train", "val", "extra"], "not clear what extra is for"),
        (["train", "val2014", "val2017"], "val2014 and val2017 are named for the same use"),
        (["trainval", "val"], "val may be inside trainval"),
    ],
)
def test_an_ambiguous_split_asks_for_a_key(stems, problem, tmp_path):
    coco_files(tmp_path, *stems)
    with pytest.raises(InputError, match=f"{problem}.*dataset.splits="):
        load(tmp_path, "coco")


def test_the_key_settles_the_split(tmp_path):
    coco_files(tmp_path, "train", "val", "extra")
    given = {"train": ["train", "extra"], "test": "val"}
    assert parts(load(tmp_path, "coco", splits=given)) == (["a", "c"], ["b"])
    assert parts(load(tmp_path, "coco", splits={"train": "val"})) == (["b"], [])
    assert sorted(parts(load(tmp_path, "coco", splits={}))[0]) == ["a", "b", "c"]
    for wrong, message in [
        ({"train": "trian"}, "unknown part 'trian'. Did you mean 'train'"),
        ({"tests": "val"}, "unknown role 'tests'"),
        ({"train": "val", "test": "val"}, "b is listed both for training and for testing"),
    ]:
        with pytest.raises(InputError, match=message):
            load(tmp_path, "coco", splits=wrong)


def test_a_folder_for_each_split_and_what_is_printed(tmp_path, capsys):
    for folder, names in (("train", "abc"), ("valid", "d"), ("test", "ef")):
        coco(tmp_path / folder / "_annotations.coco.json", names, tmp_path / folder)
    with sketchseek.show_progress():
        assert parts(load(tmp_path, "coco")) == (["a", "b", "c"], ["e", "f"])
    said = "has train (3) for training; test (2) for testing; leaving out valid (1)"
    assert said in capsys.readouterr().err


def test_photos_in_a_folder_of_their_files_name(tmp_path):
    for part, name in (("train", "a"), ("val", "b")):
        coco(tmp_path / f"{part}.json", name, tmp_path / part)
    assert parts(load(tmp_path, "coco")) == (["a"], ["b"])


def test_a_photo_in_two_splits_is_refused(tmp_path):
    coco(tmp_path / "train.json", "ab", tmp_path / "images")
    coco(tmp_path / "val.json", "b")
    with pytest.raises(InputError, match="b is listed both for training and for testing"):
        load(tmp_path, "coco")


def test_stuff_and_instances_describe_the_same_photos(tmp_path):
    coco(tmp_path / "instances_train.json", "ab", tmp_path / "images")
    coco(tmp_path / "stuff_train.json", "ab", label="grass", box=(0, 0, 8, 8))
    coco(tmp_path / "stuff_train_things.json", "ab", label="other")
    data = load(tmp_path, "coco")
    assert parts(data) == (["a", "b"], [])
    assert named(data, data.train[0]).diagonal()[[1, 6]].tolist() == ["cat", "grass"]


def test_a_detectors_results_are_not_labels(tmp_path):
    coco(tmp_path / "instances_train.json", "a", tmp_path / "images")
    coco(tmp_path / "detections.json", "a", label="dog", score=0.4)
    write(tmp_path / "results.json", [{"image_id": "a", "category_id": 7, "score": 0.9}])
    data = load(tmp_path, "coco")
    assert (parts(data), data.classes) == ((["a"], []), ["void", "cat"])
    with pytest.raises(InputError, match=r"results\.json: .*a file of results"):
        load(tmp_path / "results.json", "coco")


def test_every_file_of_many_is_read(tmp_path):
    for number in range(22):
        coco(tmp_path / f"batch{number}.json", [str(number)], tmp_path / "images")
    assert len(load(tmp_path, "coco").train) == 22


def scene(root, name, pattern="{}/{}"):
    photo(root / f"{pattern.format('images', name)}.jpg")
    save(root / f"{pattern.format('labels', name)}.png", np.ones((2, 3), np.uint8))
    write(root / "classes.txt", "void\nsky")


@pytest.mark.parametrize("pattern", ["PART/{}/{}", "{}/PART/{}"])
def test_scenes_in_a_folder_for_each_split(pattern, tmp_path):
    for part, name in (("training", "a"), ("validation", "b")):
        scene(tmp_path, name, pattern.replace("PART", part))
    assert parts(load(tmp_path, "scene-folder")) == (["training/a"], ["validation/b"])


def test_a_folder_of_photos_of_trains_is_no_split(tmp_path):
    for name in ("train/a", "bus/b"):
        scene(tmp_path, name)
    assert parts(load(tmp_path, "scene-folder")) == (["bus/b", "train/a"], [])


@pytest.mark.parametrize("name", ["test.txt", "Val.txt", "test_list.txt"])
def test_a_list_of_held_out_photos_keeps_them_from_training(name, tmp_path):
    for stem in "abc":
        scene(tmp_path, stem)
    write(tmp_path / name, "b\nc")
    assert parts(load(tmp_path, "scene-folder")) == (["a"], ["b", "c"])
    write(tmp_path / name, "")
    with pytest.raises(InputError, match="is empty"):
        load(tmp_path, "scene-folder")


def test_labelme_json_in_a_folder_for_each_split(tmp_path):
    record = {"shapes": [], "imagePath": "a.jpg", "imageWidth": 3, "imageHeight": 2}
    for part in ("train", "test"):
        photo(tmp_path / part / "a.jpg")
        write(tmp_path / part / "a.json", record)
    assert parts(load(tmp_path, "labelme-json")) == (["train/a"], ["test/a"])


@pytest.mark.parametrize(
    "lists",
    [
        {"Train": "a", "Test": "b"},
        {"trainval": "a", "test": "b"},
        {"train": "a", "val": "b", "trainval": "a\nb", "test": "unpublished"},
    ],
)
def test_vocs_lists(lists, tmp_path):
    for name in "ab":
        photo(tmp_path / "JPEGImages" / f"{name}.jpg")
        save(tmp_path / "SegmentationClass" / f"{name}.png", np.ones((2, 3), np.uint8))
    for name, content in lists.items():
        write(tmp_path / "ImageSets" / "Segmentation" / f"{name}.txt", content)
    assert parts(load(tmp_path, "voc")) == (["a"], ["b"])


@pytest.mark.parametrize("pattern", ["{part}/{label}", "set/{part}/png/{label}", "{label}/{part}"])
def test_sketches_in_train_and_test(pattern, doodles, tmp_path):
    for part, chosen in (("train", [0, 1, 12]), ("test", [2, 13])):
        for file in list(write_folder(tmp_path / "flat", doodles.subset(chosen)).glob("*/*")):
            folder = tmp_path / "data" / pattern.format(part=part, label=file.parent.name)
            folder.mkdir(parents=True, exist_ok=True)
            file.rename(folder / file.name)
    data = load(tmp_path / "data", "sketch-folder")
    assert data.labels.tolist() == ["boat", "boat", "car", "boat", "car"]
    assert data.splits.tolist() == ["train"] * 3 + ["test"] * 2


def test_quick_draw_files_in_train_and_test(tmp_path):
    write(tmp_path / "train" / "hut.ndjson", f"{ndjson()}\n{ndjson()}")
    write(tmp_path / "test" / "hut.ndjson", ndjson())
    assert load(tmp_path, "sketch-folder").splits.tolist() == ["train", "train", "test"]


def test_a_category_may_be_called_train(doodles, tmp_path):
    write_folder(tmp_path, doodles.subset([0, 12]))
    (tmp_path / "boat").rename(tmp_path / "train")
    data = load(tmp_path, "sketch-folder")
    assert (data.labels.tolist(), data.splits) == (["car", "train"], None)


def test_the_shared_cases(real_data):
    cases = real_data / "cases" / "datasets"
    for folder, trained in (("coco-trainval-test", "trainval"), ("coco-folder-per-split", "train")):
        found = [{n.split("-")[0] for n in own} for own in parts(load(cases / folder, "coco"))]
        assert found == [{trained}, {"test"}]
    data = load(cases / "sketches-train-test", "sketch-folder")
    assert set(data.labels) == {"apple", "fish", "house"}
    assert data.splits.tolist() == [sketch.name.split("/")[-3] for sketch in data.sketches]

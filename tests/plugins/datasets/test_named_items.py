import json
import zipfile
from collections import Counter

import numpy as np
import pytest
from scipy.io import loadmat

from sketchseek import InputError, create


def test_coco_search_keeps_all_that_describes_the_database_out_of_training(real_data):
    data = create("dataset", "coco-search").load()
    photos = data.subset(data.having("image"))
    assert Counter(photos.splits.tolist()) == {"train": 400, "database": 1000}
    assert (photos.having("layout") == (photos.splits == "train")).all()
    assert len(set(data.names)) == len(data)
    for split, searched in (("train", "train"), ("queries", "database")):
        own = data.subset((data.splits == split) & ~data.having("image"))
        judged = [judgement for judgement in own.judgements if judgement]
        answers = set().union(*(one.relevant | one.ignored for one in judged))
        assert answers == set(photos.names[photos.splits == searched])
        with zipfile.ZipFile(real_data / "coco-search.zip") as archive:
            lines = archive.read(f"coco-search/queries_{searched}.jsonl").splitlines()
        types = Counter(json.loads(line)["type"] for line in lines)
        assert Counter(one.type for one in judged) == {**types, "caption": len(answers)}
    first = data.subset(data.pairs == "000000000139")
    assert first.views["text"][1] == "A woman stands in the dining area at the table."
    assert len(first) == 6
    box = pytest.approx([188.8 / 512, 113.7 / 341, 208.8 / 512, 169.7 / 341])
    assert {"object": "potted plant", "box": box} in first.views["layout"][0]["regions"]


def test_sketchy_pairs_each_sketch_with_its_photo_and_hides_its_path(real_data):
    data = create("dataset", "sketchy").load()
    photos, sketches = data.subset(data.having("image")), data.subset(data.having("sketch"))
    assert (len(photos), len(sketches), len(set(data.labels))) == (2500, 2500, 100)
    drawn_from = dict(zip(photos.pairs, photos.names, strict=True))
    assert [drawn_from[pair] for pair in sketches.pairs] == [
        f"photo/{name.removeprefix('sketch/').rpartition('-')[0]}.jpg" for name in sketches.names
    ]
    assert sketches.read("sketch")[0].name == ""


def test_the_wikipedia_features_have_their_own_split(real_data):
    data = create("dataset", "wiki-features").load()
    saved = loadmat(real_data / "wiki-features.mat", simplify_cells=True, spmatrix=False)["data"]
    for split in ("train", "test"):
        own, columns = data.subset(data.splits == split), saved["split"][f"ind_{split}"] - 1
        np.testing.assert_array_equal(own.views["image"], saved["X1"].T[columns])
        np.testing.assert_array_equal(own.views["text"], saved["X2"].T[columns])
        np.testing.assert_array_equal(own.labels.astype(int), saved["Y"].argmax(axis=0)[columns])


@pytest.mark.parametrize("name", ["coco-search", "sketchy", "wiki-features"])
def test_a_set_with_no_download_says_where_it_goes(name, monkeypatch, tmp_path):
    monkeypatch.setenv("SKETCHSEEK_DATA", str(tmp_path))
    with pytest.raises(InputError, match=f"SKETCHSEEK_DATA to a folder that holds {name}"):
        create("dataset", name).load()

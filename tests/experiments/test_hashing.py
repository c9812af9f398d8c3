import numpy as np
import pytest
from PIL import Image

import sketchseek


def test_hashing_takes_class_folders_and_draws_its_queries_from_test(tmp_path):
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:32, :32]
    for split, count in (("train", 25), ("test", 5)):
        for name, along in (("across", x), ("down", y), ("slanted", x + y)):
            (folder := tmp_path / split / name).mkdir(parents=True)
            for number in range(count):
                stripes = 128 + 60 * np.sin(along + rng.normal()) + rng.normal(0, 15, (3, 32, 32))
                photo = np.dstack(stripes).clip(0, 255).astype(np.uint8)
                Image.fromarray(photo).save(folder / f"{number}.png")
    settings = {"dataset": str(tmp_path), "hasher.bits": 12, "pictures": [], "trec": 1}
    results = sketchseek.run("hashing", settings=settings, out=tmp_path / "out")
    assert "81 to train, 81 to search, 9 image queries" in results.parts[0].notes[0]
    values = {row["pipeline"]: row["value"] for row in results.rows()}
    assert len(values) == 6
    assert min(values.values()) > 0.5
    assert min(values[name] for name in ("gist-exact", "gist-itq", "gist-sdh")) > 0.95
    judged = (tmp_path / "out/trec/hashing.qrels").read_text().splitlines()
    assert {line.split("/")[0] for line in judged} == {"test"}


def test_grey_gist_is_the_gist_of_a_photos_luma():
    photo = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
    luma = np.asarray(Image.fromarray(photo).convert("L").convert("RGB"))
    [grey] = sketchseek.create("featurizer", "gist", size=32, colour=False).transform([photo])
    [thrice] = sketchseek.create("featurizer", "gist", size=32).transform([luma])
    assert grey == pytest.approx(thrice[:512] * np.sqrt(3), abs=2e-3)


def test_cross_modal_finds_classes_in_both_directions(real_data):
    settings = {"hasher.bits": 32, "hasher.components": 8, "seeds": 1, "protocol.validation": True}
    results = sketchseek.run("cross-modal", settings=settings)
    for part in ("image-to-text", "text-to-image"):
        pls, cca = (results.value(name, "mAP", {"part": part}) for name in ("pls", "cca"))
        assert cca > pls > 0.2

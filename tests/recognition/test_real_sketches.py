from pathlib import Path

import numpy as np
import pytest

import sketchseek


@pytest.fixture(scope="module")
def tu_berlin(real_data):
    return sketchseek.create("dataset", "tu-berlin").load()


@pytest.fixture(scope="module")
def svg_files(real_data):
    return {path.stem: path for path in (real_data / "formats" / "tu-berlin-svg").rglob("*.svg")}


@pytest.fixture(scope="module")
def by_id(tu_berlin):
    return {Path(sketch.name).stem: sketch for sketch in tu_berlin.sketches}


@pytest.fixture(scope="module")
def model(tu_berlin, by_id, svg_files):
    """Trained on the first fold, less the sketches that also come as SVG."""
    unseen = np.isin(list(by_id), list(svg_files))
    return sketchseek.train("sketch-paper", tu_berlin.subset((tu_berlin.folds != 0) & ~unseen))


def test_the_published_folds_are_found(tu_berlin):
    assert np.bincount(tu_berlin.folds).tolist() == [6500, 6750, 6750]
    assert len(set(tu_berlin.labels)) == 250


def test_the_papers_accuracy_is_reached(model, tu_berlin):
    test = tu_berlin.subset(tu_berlin.folds == 0)
    answers = [answer.label for answer in model.recognize(*test.sketches)]
    assert np.mean(test.labels == answers) >= 0.56


def test_svg_and_png_of_a_sketch_agree(model, by_id, svg_files):
    pairs = [model.recognize(path, by_id[name]) for name, path in svg_files.items()]
    assert len(pairs) == 19
    assert sum(svg.label == png.label for svg, png in pairs) >= 16


def test_the_full_size_png_agrees_with_the_reduced_one(model, by_id, real_data):
    full, reduced = model.recognize(real_data / "formats/tu-berlin-png1111/100.png", by_id["100"])
    assert full.label == reduced.label


def test_raw_and_simplified_quick_draw_agree(real_data):
    raw = sketchseek.read_sketches(real_data / "formats/quickdraw/cat.ndjson")[0]
    simple = (
        sketchseek.create("dataset", "quickdraw", categories=["cat"], limit=1).load().sketches[0]
    )
    first, second = sketchseek.Canvas(size=32).transform([raw, simple])
    assert np.corrcoef(first.ravel(), second.ravel())[0, 1] > 0.95

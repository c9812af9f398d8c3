"""Files with one random change give a result or our own error, and never another exception."""

import contextlib
import json
import zipfile

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchseek import (
    ConfigError,
    File,
    InputError,
    Layout,
    ModelError,
    Recognizer,
    Retriever,
    Sketch,
    Vocabulary,
    naming,
    read_sketches,
)
from sketchseek.config.registry import Registry
from sketchseek.experiments.plan import plan
from sketchseek.readers.layouts import read_layout
from tests.drawings import ndjson, svg

REGISTRY = """\
pipelines:
  mine:
    extends: sketch-paper
    quantizer: {name: soft, words: 20}
    classifier: {C: 3}
experiments:
  trial:
    dataset: {name: generated-sketches, per_class: 3}
    pipelines: [mine, sketch-knn]
    protocol: {folds: 3}
    sweep: {classifier.C: [1, 2]}
    metrics: [accuracy]
"""
LAYOUT = {
    "regions": [
        {"object": "sky", "polygon": [[0, 0], [1, 0], [1, 0.3]]},
        {"object": "car", "attributes": ["red"], "box": [0.1, 0.6, 0.4, 0.8]},
    ]
}
PIECES = [*"[]{}:,'\"&*!|#-~.\t\n\0 é0", "", "~x", "1e999", "\\ud800", "null", "<<", "x" * 300]
ODD = [None, True, -1, 0, 0.5, 10**30, float("nan"), "", "x", "\0", "~x", [], [[]], {}, {"x": 1}]


@st.composite
def retyped(draw, text):
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.integers(0, 9)) :]


@st.composite
def revalued(draw, value):
    """The same lists and dicts, with one part replaced or gone."""
    if not (value and isinstance(value, dict | list)) or draw(st.integers(0, 7)) == 7:
        return draw(st.sampled_from(ODD))
    changed = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 7)) == 7:
        del changed[key]
    else:
        changed[key] = draw(revalued(value[key]))
    return changed


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@contextlib.contextmanager
def may_refuse(kind, path):
    try:
        yield
    except kind as error:
        assert path.name in str(error)


@given(retyped(REGISTRY) | revalued(yaml.safe_load(REGISTRY)).map(yaml.safe_dump))
def test_a_registry(folder, text):
    path = folder / "my.yaml"
    path.write_text(text, "utf-8")
    with may_refuse(ConfigError, path):
        registry = Registry(path)
        if "trial" in text:
            assert plan("trial", registry).parts[0].cells


@given(retyped(json.dumps(LAYOUT)) | revalued(LAYOUT).map(json.dumps))
def test_a_layout_file(folder, text):
    path = folder / "layout.json"
    path.write_text(text, "utf-8")
    with may_refuse(InputError, path):
        regions = read_layout(File.at(path), [])
        with naming(path):
            layout = Layout.from_regions(regions, Vocabulary(["car", "sky"], ["red"]))
        assert 0 <= layout.masks.min() <= layout.masks.max() <= 1.001


@given(st.sampled_from([("a.svg", svg()), ("a.ndjson", ndjson())]), st.data())
def test_a_sketch_file(folder, original, data):
    path = folder / original[0]
    path.write_text(data.draw(retyped(original[1])), "utf-8")
    with may_refuse(InputError, path):
        assert len(read_sketches(path)[0].points)


@given(st.integers(1, 130), st.integers(1, 130), st.sampled_from([1, 3, 4]), st.integers(1, 256))
def test_any_pixels(height, width, channels, levels):
    pixels = np.random.default_rng(levels).integers(0, levels, (height, width, channels), np.uint8)
    try:
        assert len(Sketch.from_image(pixels[..., 0] if channels == 1 else pixels).points)
    except InputError as error:
        assert "blank" in str(error)


def with_changed_manifest(model, path, data):
    with zipfile.ZipFile(model) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "manifest.json":
                content = json.dumps(data.draw(revalued(json.loads(content))))
            target.writestr(name, content)
    return path


@given(st.data())
def test_a_sketch_models_manifest(folder, model_path, data):
    path = with_changed_manifest(model_path, folder / "sketches.model", data)
    with may_refuse(ModelError, path):
        assert Recognizer.load(path).steps


@settings(max_examples=25)
@given(st.data())
def test_a_photo_models_manifest(folder, scene_model, data):
    path = with_changed_manifest(scene_model, folder / "scenes.model", data)
    with may_refuse(ModelError, path):
        assert Retriever.load(path).vocabulary


@given(st.floats(0, 0.9999))
def test_a_truncated_model_is_named_as_damaged(folder, model_path, share):
    content = model_path.read_bytes()
    (folder / "cut.model").write_bytes(content[: int(share * len(content))])
    with pytest.raises(ModelError, match=r"cut\.model: .*damaged"):
        Recognizer.load(folder / "cut.model")

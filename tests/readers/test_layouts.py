import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from sketchseek import File, InputError, Layout, Vocabulary, coverage, create
from sketchseek.photo_index.queries import prepare
from sketchseek.readers.layouts import read_layout, read_regions
from sketchseek_plugins.layouts.regions import find_regions
from sketchseek_plugins.representations.semantic.space import SemanticSpace

NAMES = Vocabulary(["car", "sky"], ["red"])


def layout_from_regions(record, names):
    return Layout.from_regions(read_regions(record), names)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 12))
def test_coverage_is_the_exact_area(height, width, size):
    mask = np.random.default_rng(0).random((height, width))
    enlarged = mask.repeat(size, 0).repeat(size, 1).reshape(size, height, size, width)
    np.testing.assert_allclose(coverage(mask, size), enlarged.mean(axis=(1, 3)), atol=1e-5)


def test_a_semantic_vector_is_binary_masks_side_by_side():
    layout = layout_from_regions(
        {
            "regions": [
                {"object": "sky", "box": [0, 0, 1, 0.8]},
                {
                    "object": "Car",
                    "attributes": ["red"],
                    "polygon": [[0, 0.5], [0.6, 0.5], [0.6, 1], [0, 1]],
                },
            ]
        },
        NAMES,
    )
    [vector] = SemanticSpace(grid=2).vectors(
        create("converter", "masks", grid=2).convert(layout), NAMES
    )
    assert vector.tolist() == [0, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 0]


def test_a_tiny_region_is_not_lost():
    layout = layout_from_regions({"regions": [{"object": "car", "box": [0, 0, 0.01, 0.01]}]}, NAMES)
    assert create("converter", "masks").convert(layout)[0].masks[0].max() > 0


@given(st.integers(0, 999))
def test_regions_match_scipy(seed):
    masks = np.random.default_rng(seed).random((3, 20, 20), np.float32)
    regions = find_regions(Layout(NAMES, masks), 0.7, 0)
    labels, count = ndimage.label(masks[1] >= 0.7, np.ones((3, 3)))
    skies, numbers = regions.subset(regions.objects == 1), np.arange(1, count + 1)
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)]
    centres = np.array(ndimage.center_of_mass(masks[1], labels, numbers))[:, ::-1] + 0.5
    np.testing.assert_allclose(20 * skies.places, np.hstack([boxes, centres]), rtol=1e-5)
    weights, red = (ndimage.sum(m, labels, numbers) for m in (masks[1], masks[1] * masks[2]))
    np.testing.assert_allclose(400 * skies.areas, weights, rtol=1e-5)
    np.testing.assert_allclose(skies.attributes[:, 0], red / weights, rtol=1e-5)
    np.testing.assert_allclose(skies.peaks, ndimage.maximum(masks[1], labels, numbers))


def test_a_label_png_is_read_by_index_and_names_what_is_unknown(tmp_path):
    image = Image.fromarray(np.array([[1, 2], [3, 255]], np.uint8)).convert("P")
    image.putpalette([9, 9, 9, 200, 0, 0, 0, 200, 0, 0, 0, 200] * 64)
    image.save(tmp_path / "a.png")
    labels = read_layout(File.at(tmp_path / "a.png"), ["void", "sky", "bus", "car"])
    layout = labels.layout(NAMES)
    assert coverage(layout.masks, 2).round(3).tolist()[:2] == [[[0, 0], [1, 0]], [[1, 0], [0, 0]]]
    assert labels.objects() == {"sky", "bus", "car"}
    with pytest.raises(InputError, match=r"a\.png: has the value 3"):
        read_layout(File.at(tmp_path / "a.png"), ["void", "sky", "car"])


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ({"object": "cra", "box": [0, 0, 1, 1]}, "mean 'car'"),
        ({"object": "car", "attribute": ["red"], "box": [0, 0, 1, 1]}, "mean 'attributes'"),
        ({"object": "car", "attributes": ["rde"], "box": [0, 0, 1, 1]}, "mean 'red'"),
        ({"object": "car", "box": [10, 10, 200, 90]}, "not in pixels"),
        ({"object": "car", "box": [0.5, 0.5, 0.2, 0.2]}, "x0 < x1"),
        ({"object": "car", "polygon": [[0, 0], [1, 1]]}, "three or more"),
        ({"object": "car"}, "either"),
    ],
)
def test_a_bad_region_is_named(tmp_path, retriever, region, message):
    (tmp_path / "a.json").write_text(json.dumps({"regions": [region]}))
    with pytest.raises(InputError, match=f"a.json: region 1: .*{message}"):
        prepare(retriever, "layout", tmp_path / "a.json")


KEYS = st.sampled_from(["object", "attributes", "box", "polygon"])
VALUES = st.recursive(st.sampled_from(["car", "red", None, 0, 1, 0.5, float("nan")]), st.lists)


@given(st.lists(st.dictionaries(KEYS, VALUES) | VALUES, max_size=2))
def test_any_regions_give_a_layout_or_our_own_error(regions):
    try:
        assert np.isfinite(layout_from_regions({"regions": regions}, NAMES).masks).all()
    except InputError as error:
        assert "region" in str(error)

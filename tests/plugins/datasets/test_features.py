"""Feature files give the same items however they were saved, or ask for the key that would tell."""

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from sketchseek import InputError, create
from tests.plugins.datasets.files import load, write

X = np.arange(42.0).reshape(6, 7)
T = -np.arange(30.0).reshape(6, 5)
Y = np.array([0, 1, 2, 0, 1, 2])
ONE_HOT = np.eye(3)[Y]
TRAIN, TEST = np.array([0, 2, 3, 4]), np.array([1, 5])


def saved(folder, suffix, arrays):
    if suffix == "npy":
        for key, array in arrays.items():
            np.save(folder / key, array)
        return folder
    path = folder / f"set.{suffix}"
    savemat(path, arrays) if suffix == "mat" else np.savez(path, **arrays)
    return path


def assert_is_the_split_set(data):
    order = [*TRAIN, *TEST]
    np.testing.assert_array_equal(next(iter(data.views.values())), X[order])
    assert data.labels.tolist() == Y[order].astype(str).tolist()
    assert data.splits.tolist() == ["train"] * 4 + ["test"] * 2


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat"])
@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": Y, "train_index": TRAIN, "test_index": TEST},
        {"fea": X.T, "gnd": ONE_HOT.T, "trainIdx": TRAIN + 1.0, "testIdx": TEST + 1.0},
        {"X": X.T, "labels": 1.0 * Y[:, None], "train": TRAIN, "test": np.isin(range(6), TEST)},
        {"X_train": X[TRAIN], "X_test": X[TEST], "y_train": Y[TRAIN], "y_test": Y[TEST]},
    ],
    ids=["rows from 0", "columns from 1", "a mask", "arrays for each split"],
)
def test_usual_names_need_no_keys(suffix, arrays, tmp_path):
    params = {"first_index": 0} if "labels" in arrays else {}
    assert_is_the_split_set(load(saved(tmp_path, suffix, arrays), "features", **params))


def test_keys_name_the_fields_of_a_struct(tmp_path):
    fields = {"a": X.T, "b": T.T, "c": csc_array(ONE_HOT.T), "s": {"p": TRAIN + 1, "q": TEST + 1}}
    keys = {"views": {"image": "d.a", "text": "d.b"}, "labels": "d.c"}
    path = saved(tmp_path, "mat", {"d": fields})
    data = load(path, "features", **keys, splits={"train": "d.s.p", "test": "d.s.q"})
    assert_is_the_split_set(data)
    np.testing.assert_array_equal(data.views["text"], T[[*TRAIN, *TEST]])


def test_a_star_stands_for_each_splits_name(tmp_path):
    arrays = {
        f"{key}_{part}": array[rows]
        for part, rows in (("te", TEST), ("tr", TRAIN))
        for key, array in (("I", X), ("T", T), ("L", Y))
    }
    keys = {"views": {"image": "I_*", "text": "T_*"}, "labels": "L_*"}
    path = saved(tmp_path, "mat", arrays)
    assert_is_the_split_set(load(path, "features", **keys, splits={"train": "tr", "test": "te"}))
    with pytest.raises(InputError, match=r"has the splits te, tr.*dataset\.splits="):
        load(path, "features", **keys)


def test_training_items_may_be_in_the_database_too(tmp_path):
    arrays = {"X": X, "y": Y, "train": TRAIN[:2], "database": TRAIN, "query": TEST}
    data = load(saved(tmp_path, "npz", arrays), "features")
    found = {split: data.names[data.splits == split].tolist() for split in set(data.splits)}
    assert found == {"train": ["0", "2"], "database": ["0", "2", "3", "4"], "queries": ["1", "5"]}


def test_several_labels_stay_flags_and_names_stay_names(tmp_path):
    flags = ONE_HOT + np.roll(ONE_HOT, 1, axis=1)
    data = load(saved(tmp_path, "npz", {"X": X, "Y": 2 * flags - 1}), "features")
    np.testing.assert_array_equal(data.labels, flags > 0)
    names = np.array(["cat", "horse", "ox"])[Y]
    for labels in (names, names.astype(object)):  # MATLAB's padded characters, and its cells
        data = load(saved(tmp_path, "mat", {"X": X, "labels": labels}), "features")
        assert data.labels.tolist() == names.tolist()


def test_a_square_matrix_needs_a_key(tmp_path):
    path = saved(tmp_path, "npz", {"X": X[:, :6], "y": Y})
    with pytest.raises(InputError, match=r"could be rows or columns.*dataset\.items=rows"):
        load(path, "features")
    for items, rows in (("rows", X[:, :6]), ("columns", X[:, :6].T)):
        np.testing.assert_array_equal(load(path, "features", items=items).views["X"], rows)


def test_indices_that_touch_neither_end_need_a_key(tmp_path):
    path = saved(tmp_path, "npz", {"X": X, "y": Y, "train": [1, 2, 3], "test": [4, 5]})
    with pytest.raises(InputError, match=r"could count from 0 or from 1.*dataset\.first_index"):
        load(path, "features")
    for first in (0, 1):
        data = load(path, "features", first_index=first)
        np.testing.assert_array_equal(data.views["X"], X[1 - first : 6 - first])


@pytest.mark.parametrize(
    ("arrays", "params", "message"),
    [
        ({"X": X, "y": Y}, {"views": "x"}, "unknown key 'x'. Did you mean 'X'"),
        ({"X": X, "y": Y[:5]}, {}, r"X \(6 × 7\), y \(5\) do not have the same number of items"),
        ({"X": X, "y": Y}, {"items": "columns"}, "same number of items in columns"),
        ({"X": X * np.nan, "y": Y}, {}, "X has values that are not finite"),
        ({"X": X, "y": Y / 2}, {}, "y must hold whole numbers"),
        ({"X": X, "y": 2 * ONE_HOT}, {}, "must hold a flag of 0 or 1"),
        ({"X": X, "y": Y, "target": Y}, {}, "y and target could be the labels"),
        ({"a": X, "b": X, "c": X}, {}, r"holds a \(6 × 7\).*Name the features with `views`"),
        ({"a": X, "b": ONE_HOT}, {}, "b could be features or labels"),
        ({"X": X, "y": Y, "train": [0, 1], "test": [6]}, {}, "run from 0 to 6, for 6 items"),
        ({"X": X, "y": Y, "train": [0, 1], "test": [1]}, {}, "both for training and for testing"),
        ({"X": X, "y": Y, "split": Y}, {}, "has the splits 0, 1, 2"),
        ({"X": X, "y": np.array([{}] * 6)}, {}, "cannot be read as plain arrays"),
    ],
)
def test_a_faulty_file_names_the_key_and_cause(arrays, params, message, tmp_path):
    with pytest.raises(InputError, match=rf"set\.npz: .*{message}"):
        load(saved(tmp_path, "npz", arrays), "features", **params)


def test_an_array_may_name_each_items_split(tmp_path):
    splits = np.where(np.isin(range(6), TEST), "test", "train")
    path = saved(tmp_path, "npz", {"X": X, "y": Y, "split": splits})
    assert_is_the_split_set(load(path, "features"))


def test_matlabs_newest_format_is_named(tmp_path):
    (tmp_path / "set.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(512))
    with pytest.raises(InputError, match="save it again with -v7"):
        create("dataset", "features", path=tmp_path / "set.mat").load()


def test_quick_draws_npy_files_stay_sketches(tmp_path):
    bitmap = np.pad(np.full((20, 2), 255, np.uint8), ((4, 4), (13, 13))).reshape(1, -1)
    for category in ("line", "pole"):
        np.save(tmp_path / category, bitmap)
    write(tmp_path / "README.md", "")
    assert load(tmp_path, "sketch-folder").labels.tolist() == ["line", "pole"]

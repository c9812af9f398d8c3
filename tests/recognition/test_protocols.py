"""Fixed splits, samples from each category, and unseen categories."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchseek import InputError
from sketchseek.experiments.cross_validation import CrossValidation

LABELS = np.repeat(list("abcd"), 10)
FIXED = np.tile(["train"] * 7 + ["test"] * 3, 4)


def roles(fixed=None, **params):
    [split] = CrossValidation(**params).splits(LABELS, None, fixed)
    return split.roles


def sizes(positions):
    return set(Counter(LABELS[positions]).values())


def test_a_fixed_split_is_used_as_it_is():
    found = roles(FIXED)
    for role in ("train", "test"):
        np.testing.assert_array_equal(found[role], np.flatnonzero(role == FIXED))


def test_a_learning_curve_keeps_the_fixed_test_whole():
    small, large = roles(FIXED, per_class=2), roles(FIXED, per_class=5)
    assert (sizes(small["train"]), sizes(large["train"]), sizes(small["test"])) == ({2}, {5}, {3})
    assert set(small["train"]) < set(large["train"])


def test_tuning_never_touches_the_fixed_test():
    splits = CrossValidation(leave_out_fold=1).splits(LABELS, None, FIXED)
    tested = np.sort(np.concatenate([split.roles["test"] for split in splits]))
    np.testing.assert_array_equal(tested, np.flatnonzero(FIXED == "train"))
    assert {part for split in splits for part in FIXED[split.roles["train"]]} == {"train"}


@pytest.mark.parametrize(
    ("params", "train", "test"),
    [
        ({"train_per_class": 4, "test_per_class": 2}, 4, 2),
        ({"train_per_class": 4}, 4, 6),
        ({"test_per_class": 0.2}, 8, 2),
        ({"train_per_class": 0.5, "test_per_class": 0.3}, 5, 3),
        ({"train_per_class": 9, "test_per_class": 5}, 9, 1),
    ],
)
def test_so_many_of_each_category(params, train, test):
    found = roles(**params)
    assert (sizes(found["train"]), sizes(found["test"])) == ({train}, {test})
    assert set(found["train"]) != set(roles(**params, seed=1)["train"])


@given(
    fixed=st.sampled_from([None, FIXED]),
    train=st.none() | st.integers(1, 5),
    test=st.none() | st.integers(1, 4),
    unseen=st.none() | st.integers(2, 3),
    seed=st.integers(0, 99),
)
def test_nothing_that_is_tested_is_learned_from(fixed, train, test, unseen, seed):
    protocol = CrossValidation(train_per_class=train, test_per_class=test, unseen=unseen, seed=seed)
    for split in protocol.splits(LABELS, None, fixed):
        seen, tested = split.roles.get("seen", np.zeros(0, int)), split.roles["test"]
        learned = np.concatenate([split.roles["train"], seen])
        assert not set(learned) & set(tested)
        assert not set(LABELS[seen]) & set(LABELS[tested])
        assert len(set(LABELS[tested])) == (unseen or 4)
        assert len(set(LABELS[learned])) == 4
        if fixed is not None:
            assert (set(fixed[learned]), set(fixed[tested])) == ({"train"}, {"test"})


def test_a_split_by_category_needs_them_named_as_unseen():
    fixed = np.repeat(["train", "test"], 20)
    with pytest.raises(InputError, match=r"name them in `protocol\.unseen`"):
        roles(fixed)
    found = roles(fixed, unseen=["c", "d"], train_per_class=1)
    assert found["seen"].tolist() == list(range(20))
    assert (LABELS[found["train"]].tolist(), sizes(found["test"])) == (["c", "d"], {9})


@pytest.mark.parametrize(
    ("fixed", "params", "message"),
    [
        (None, {"train_per_class": 10}, "too few items of 'a' to leave any for the test"),
        (FIXED, {"train_per_class": 8}, "fewer than 8 items of 'a' to train on"),
        (None, {"test_per_class": 10}, "no category both to train on and to test"),
        (None, {"unseen": ["e"]}, "unknown class 'e'"),
        (None, {"unseen": 4}, "both seen and unseen"),
    ],
)
def test_a_protocol_that_the_data_cannot_fill_is_refused(fixed, params, message):
    with pytest.raises(InputError, match=message):
        roles(fixed, **params)

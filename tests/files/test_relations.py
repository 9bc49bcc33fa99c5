"""Related rows are found, and independent ones are left to be split at random."""

import numpy as np
import pytest

from fnann.files.datasets import load_dataset

RANDOM = np.random.default_rng(0)
WHO = RANDOM.permutation(np.arange(240) // 6)
A, B = RANDOM.normal(size=(2, 240)).round(3)
WALKS = RANDOM.normal(size=(2, 240)).cumsum(axis=1).round(3)
DAYS = np.arange(18_000, 18_240).astype("datetime64[D]")
SHUFFLE = RANDOM.permutation(240)


def same_parts(one, other):
    return np.array_equal(one[:, None] == one, other[:, None] == other)


@pytest.mark.parametrize(
    ("name", "ids", "y"),
    [
        ("farm_id", WHO + 100, WHO % 3),
        ("Customer", [f"{who:c}{who:c}" for who in WHO + 0x4E00], A[WHO]),
        ("tag", [f"P{who:03}" for who in WHO], np.where(np.arange(240) < 3, 9, WHO % 2)),
        ("mouse", WHO % 6, WHO % 2),  # few, but named so and each with one target
        ("Subject", WHO, B),  # whose target varies
        ("order_id", WHO * 4 + np.arange(240) % 4, B),  # too many to be a feature
    ],
)
def test_one_subjects_rows_form_a_group_and_its_id_is_no_feature(save, name, ids, y):
    path = save(**{name: ids}, a=A, y=y)
    for data in load_dataset(path, "y"), load_dataset(path, "y", drop=[name]):
        assert data.feature_names == ("a",) and same_parts(data.groups, np.array(ids))
        assert f"Rows of one '{name}' are related" in data.summary
    assert load_dataset(path, "y", independent=True).groups is None


def test_a_recordings_frames_form_a_group_whatever_it_is_called(save):
    take = np.sort(WHO) + 1
    assert same_parts(load_dataset(save(take=take, a=A, y=take % 4), "y").groups, take)


@pytest.mark.parametrize(
    ("name", "values", "y"),
    [
        ("shop_id", WHO, 50 * WHO + B),
        ("shop_id", WHO, np.where(B > 1.6, "closed", "open")),
        ("subject", [chr(65 + who % 12) * 2 for who in WHO], B),  # as at school
        ("product", [chr(65 + who % 12) * 2 for who in WHO], WHO % 12 % 2),
        ("age", WHO + 20, WHO > 20),
    ],
)
def test_other_repeated_values_stay_features(save, name, values, y):
    data = load_dataset(save(**{name: values}, a=A, y=y), "y")
    assert data.groups is None and data.feature_names[0].startswith(name)


@pytest.mark.parametrize(
    ("times", "order"),
    [
        ({"date": DAYS}, slice(None)),
        ({"date": DAYS}, slice(None, None, -1)),
        ({"date": DAYS}, SHUFFLE),
        ({"born": DAYS[SHUFFLE], "seen": DAYS}, slice(None)),
        ({"step": np.arange(240)}, slice(None, None, -1)),
        ({"year": 2000 + np.arange(240) // 12, "month": np.arange(240) % 12 + 1}, SHUFFLE),
        ({}, slice(None)),
    ],
)
def test_rows_that_wander_in_time_get_their_times(save, times, order):
    columns = times | {"a": WALKS[0], "y": WALKS[1]}
    data = load_dataset(save(**{name: values[order] for name, values in columns.items()}), "y")
    assert data.y[np.argsort(data.times)].tolist() == WALKS[1].tolist()


def test_several_series_of_classes_in_one_table_get_their_times(save):
    up = np.where(np.r_[WALKS[0, :120], WALKS[1, :120]] > np.median(WALKS), "up", "down")
    path = save(shop=["north"] * 120 + ["south"] * 120, date=[*DAYS[:120]] * 2, a=A, y=up)
    assert np.ptp(load_dataset(path, "y").times) == 119
    assert load_dataset(path, "y", independent=True).times is None


@pytest.mark.parametrize(
    "columns",
    [
        {"date": DAYS, "a": A, "y": A + B},
        {"date": [""] * 240, "year": WHO, "month": ["Mai"] * 240, "a": A, "y": A + B},
        {"born": DAYS[SHUFFLE], "a": A, "y": SHUFFLE + B},  # a straight trend in a birthday
        {"time": SHUFFLE / 7, "a": A, "y": np.sin(SHUFFLE / 7)},  # a cooking time
        {"a": np.sort(A), "b": B, "y": np.sort(A) ** 3},  # sorted by a feature
        {"a": np.sort(A) + B / 9, "b": B, "y": np.sort(A) > 0},  # sorted by class
        {"date": DAYS, "y": WALKS[0]},  # a curve to fit
    ],
)
def test_other_rows_have_no_times(save, columns):
    assert load_dataset(save(**columns), "y").times is None

"""Odd cells give the table that blanks would, and real values are left alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnann.files.datasets import load_dataset
from fnann.files.oddities import mistyped_labels, odd_numbers
from fnann.files.schemas import load_inputs

RANDOM = np.random.default_rng(0)
HEIGHTS = RANDOM.normal(170, 9, 200).round(1)
KINDS = RANDOM.choice(["short", "tall"], 200)


def with_cells(column, cells):
    return [cells.get(row, value) for row, value in enumerate(column)]


@pytest.mark.parametrize(
    "cells",
    [
        {3: 99999},
        {3: 17050, 90: -4000},
        dict.fromkeys(range(0, 200, 3), -9999),
        dict.fromkeys(range(9), -999.9) | {50: 32767},
    ],
)
@pytest.mark.parametrize("target", ["kind", "height"])
def test_odd_numbers_are_read_as_blanks_and_named(save, cells, target):
    blanks = with_cells(HEIGHTS, dict.fromkeys(cells, "NA"))
    expected = load_dataset(save(height=blanks, kind=KINDS), target)
    path = save(height=with_cells(HEIGHTS, cells), kind=KINDS)
    data = load_dataset(path, target)
    np.testing.assert_equal(data[:2], expected[:2])
    assert f"in 'height' (line{'s' * (len(cells) > 1)} {min(cells) + 2}" in data.summary
    kept = load_dataset(path, "kind", keep_odd=True)
    assert kept.x[min(cells), 0] == pytest.approx(cells[min(cells)])


def test_new_rows_lose_the_code_that_the_training_rows_lost(save):
    path = save(height=with_cells(HEIGHTS, {3: -9999}), kind=KINDS)
    schema = load_dataset(path, "kind").schema
    new = load_inputs(save(height=[-9999, 180, 9999]), schema)
    np.testing.assert_array_equal(new.x[:, 0], [np.nan, 180, 9999])
    assert new.outside == {2: ["height"]} and "'-9999' in 'height' (line 2)" in new.summary


def test_a_negative_code_is_found_among_amounts_of_any_spread():
    assert odd_numbers(np.r_[RANDOM.uniform(0, 1e6, 50), -999, -999]) == [-999]


@pytest.mark.parametrize(
    "column",
    [
        [0, 1, 2, 100] * 25,  # doses
        [9, 19, 29, 99] * 25,  # prices
        [0] * 99 + [5000],
        [*HEIGHTS, *HEIGHTS[:9] * 1000],  # a second cluster
        [*HEIGHTS[:90], *[5000] * 10],  # the monthly rent
        np.geomspace(1, 1e12, 25),
    ],
)
def test_values_that_may_be_real_are_kept(column):
    assert odd_numbers(np.array(column, float)) == []


@given(st.integers(0, 2**31), st.integers(20, 300), st.sampled_from(["normal", "exponential"]))
def test_ordinary_measurements_have_no_odd_cell(seed, rows, law):
    assert odd_numbers(getattr(np.random.default_rng(seed), law)(size=rows)) == []


def test_mistyped_classes_give_the_table_without_their_rows(save):
    slips = {5: "shrot", 70: "tal", 71: "tal"}
    clean = [row for row in range(200) if row not in slips]
    expected = load_dataset(save(height=HEIGHTS[clean], kind=KINDS[clean]), "kind")
    data = load_dataset(save(height=HEIGHTS, kind=with_cells(KINDS, slips)), "kind")
    np.testing.assert_equal(data[:4], expected[:4])
    assert "'shrot', 'tal' in 'kind' (lines 7, 72, 73)" in data.summary


@pytest.mark.parametrize(
    "labels", [("A", "B"), ("type 1", "type 2"), ("O+", "O-"), ("no", "maybe")]
)
def test_a_rare_class_that_differs_on_purpose_is_kept(labels):
    assert mistyped_labels(labels, np.array([99, 1])) == []

"""Columns get the right type, and new rows the encoding of the training table."""

import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnann.errors import InputError
from fnann.files.datasets import load_dataset
from fnann.files.dates import parse_dates
from fnann.files.numbers import parse_number
from fnann.files.schemas import load_inputs

SIZES = [i * i % 11 + 0.5 for i in range(24)]


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'.", "\xa0,"]))
def test_grouped_digits_keep_their_value(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_number(text, marks[1]) == cents / 100


@given(
    st.dates(date(1700, 1, 1), date(2200, 1, 1)),
    st.sampled_from(
        ["%F", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]
    ),
)
def test_dates_agree_with_the_calendar(day, spelling):
    texts = [day.strftime(spelling), date(2024, 1, 31).strftime(spelling)]
    assert parse_dates(texts)[0][texts[0]] == (day - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234", "950", "2.000,5"], [1234, 950, 2000.5]),
        (["1,234", "950", "2,000.5"], [1234, 950, 2000.5]),
        (["$5", "(7)", "8-"], [5, -7, -8]),
        (["50%", "25 %", "100%"], [0.5, 0.25, 1]),
        (["3", "n/a", "NULL", "?", "-", "", "9"], [3, *[np.nan] * 5, 9]),
        (["1/2/24 6:00 PM", "1/13/24 12:00 AM", "1/3/24 6:00 AM"], [0, 10.25, 0.5]),
        (["2024-01-01T00:00Z", "2024-01-01T07:00+01:00"], [0, 0.25]),
        ([1_700_000_000, 1_700_000_001, 1_700_000_005], [0, 1, 5]),
    ],
)
def test_cells_become_the_right_numbers(save, cells, values):
    data = load_dataset(save(";", v=cells, y=("ab" * 9)[: len(cells)]), "y")
    np.testing.assert_array_equal(data.x[:, 0], values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "5,678"], "could be 1234 or 1.234"),
        (["1.234", "5.678"], "could be 1.234 or 1234"),
        (["1.5", "2.5", "3,5"], "another decimal mark"),
        (["01/02/2024", "03/04/2024"], "the day or the month first"),
        (["13/02/2024", "02/13/2024"], "order that the others have"),
        (["31/01/49", "31/01/70"], "either century"),
        (["2024-01-01", "soon", "2024-01-03"], "line 3, column 'v': 'soon' is not a date"),
        (["0", "1", "2", "3+"], "use --categories"),
        ([f"{n} mm" for n in range(12)], "has a unit"),
    ],
)
def test_an_unclear_cell_is_not_guessed(save, cells, message):
    with pytest.raises(InputError, match=message):
        load_dataset(save(";", v=cells, y=("ab" * 9)[: len(cells)]), "y")


def test_ids_free_text_and_constants_are_left_out_and_named(save):
    notes = [f"seen on day {i}" for i in range(24)]
    codes, y = [f"N{i}" for i in range(24)], ["NA", *"ab" * 11, "a"]
    data = load_dataset(save(n=range(24), code=codes, note=notes, k=[1] * 24, size=SIZES, y=y), "y")
    assert data.feature_names == ("size",)
    assert data.summary.splitlines()[1] == (
        "Left out: 1 row with no target (line 2); 'n', 'code' (row id); 'note' (free text); "
        "'k' (constant)."
    )


def test_a_measurement_is_no_row_id_for_being_called_a_number_or_an_index(save):
    scattered = [i * 7 % 24 * 13 for i in range(24)]
    columns = {"Invoice no.": scattered, "Sheet no.": range(24), "Atomic number": range(1, 25)}
    path = save(**columns, **{"Heat index": scattered, "Reynolds number": scattered}, y=SIZES)
    assert load_dataset(path, "y").feature_names == (
        "Atomic number",
        "Heat index",
        "Reynolds number",
    )


def test_a_counter_is_kept_when_it_is_the_only_input(save):
    assert load_dataset(save(x=range(24), y=SIZES), "y").x[:, 0].tolist() == list(range(24))


@pytest.mark.parametrize(
    ("y", "task", "classes"),
    [
        (["10", "9", "9.0"] * 8, None, ("9", "10")),
        (["10", "9"] * 12, "quantity", ()),
        (["020", "007"] * 12, None, ("007", "020")),
        (["3.10", "3.9", "3.1"] * 8, "classes", ("3.1", "3.10", "3.9")),
        (
            ["3.10", "beta", "3.1", "old", "new", "x"] * 4,
            None,
            ("3.1", "3.10", "beta", "new", "old", "x"),
        ),
        (range(24), None, ()),
        ([0.5, 1.5] * 12, None, ()),
        ([0.5, 1.5] * 12, "classes", ("0.5", "1.5")),
        (["None", "-", "+"] * 8, None, ("+", "-", "None")),
    ],
)
def test_text_and_a_few_whole_numbers_are_classes(save, y, task, classes):
    data = load_dataset(save(size=SIZES, y=y), "y", task=task)
    assert data.classes == classes
    assert (data.task, data.y.dtype) == (("classes", "int32") if classes else ("quantity", "f8"))


def test_named_categories_keep_every_spelling_apart(save):
    path = save(doors=["2", "4", "5more"] * 8, y=["AA", "Aa"] * 12)
    data = load_dataset(path, "y", categories=["doors", "y"])
    assert (data.feature_names, data.classes) == (
        ("doors=2", "doors=4", "doors=5more"),
        ("AA", "Aa"),
    )


def test_group_and_time_are_no_features_and_time_sorts(save):
    path = save(who="ppqq" * 6, day=range(24, 0, -1), size=SIZES, y="ab" * 12)
    data = load_dataset(path, "y", group="who", time="day")
    assert data.x.tolist() == [[size] for size in SIZES[::-1]]
    assert (data.groups.tolist(), data.times.tolist()) == ([1, 1, 0, 0] * 6, list(range(1, 25)))


@pytest.fixture
def schema(save):
    path = save(y="ab" * 12, hue=["red", "blue", "red"] * 8, size=SIZES, t=np.add(SIZES, 1e9))
    return json.loads(json.dumps(load_dataset(path, "y").schema))


def test_new_rows_match_by_name_and_all_come_out(save, schema):
    path = save(T=[1e9 + 2.5, ""], id=["007", "008"], Size=[3, "NA"], hue=["RED", "teal"])
    new = load_inputs(path, schema, id_column="id")
    np.testing.assert_array_equal(new.x, [[0, 1, 3, 2], [0, 0, np.nan, np.nan]])
    assert new.ids == ("007", "008")
    assert "'teal' in 'hue'" in new.summary


@pytest.mark.parametrize("row", ["a,blue,3,1000000001.5", "blue,3,1000000001.5"])
def test_one_row_without_a_header_matches_by_position(tmp_path, schema, row):
    (tmp_path / "new.csv").write_text(row)
    assert load_inputs(tmp_path / "new.csv", schema).x.tolist() == [[1, 0, 3, 1]]


@pytest.mark.parametrize(("spelling", "days"), [("{}/01/2024", 33), ("01/{}/2024", 92)])
def test_new_dates_are_read_in_the_training_tables_order(save, spelling, days):
    path = save(day=[spelling.format(day) for day in (1, 30, 7, 5)], y="abab")
    schema = json.loads(json.dumps(load_dataset(path, "y").schema))
    new = "03/02/2024" if days == 33 else "04/02/2024"
    assert load_inputs(save(day=[new]), schema).x.tolist() == [[days]]


@pytest.mark.parametrize(
    ("trained", "far"), [(["20%", "90%"], {1: ["wet"]}), (["20", "90"], {0: ["wet"]})]
)
def test_a_percentage_written_the_other_way_is_marked(save, trained, far):
    schema = load_dataset(save(wet=trained, y="ab"), "y").schema
    assert load_inputs(save(wet=["50%", "50"]), schema).outside == far


def test_a_new_label_matches_one_of_the_same_value(save):
    schema = load_dataset(save(v=["2.5", "a", "b", "c"] * 6, y=SIZES), "y").schema
    assert load_inputs(save(v=["2.50"], k=[1]), schema).x.tolist() == [[1, 0, 0, 0]]


def test_new_rows_must_have_the_models_columns_and_types(save, schema):
    with pytest.raises(InputError, match="no column 'size', which the model needs"):
        load_inputs(save(hue=["red"], t=[1]), schema)
    with pytest.raises(InputError, match="line 2, column 'size': 'big'"):
        load_inputs(save(hue=["red"], size=["big"], t=[1]), schema)
    with pytest.raises(InputError, match="format 99"):
        load_inputs(save(hue=["red"]), schema | {"version": 99})

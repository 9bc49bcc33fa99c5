"""A series comes out oldest first, with its gaps marked."""

import pytest

from fnann.errors import InputError
from fnann.files.series import load_series


def load(tmp_path, text):
    (tmp_path / "series.csv").write_text(text)
    return load_series(tmp_path / "series.csv", "v")


@pytest.mark.parametrize(
    ("name", "times", "following"),
    [
        ("Year", ["1999", "2000", "2001"], "2002"),
        ("when", ["31/01/2024", "29/02/2024", "31/03/2024"], "2024-04"),
        ("when", ["Nov 2023", "Dec 2023", "Jan 2024"], "2024-02"),
        ("when", ["2023 Q3", "2023 Q4", "2024 Q1"], "2024-04"),
        ("when", ["2024-01-04", "2024-01-05", "2024-01-08"], "2024-01-09"),  # over a weekend
        ("year,month", ["2023,11", "2023,12", "2024,1"], "2024-02"),
        ("year,month", ["2023,Nov", "2023,Dec", "2024,Jan"], "2024-02"),
        ("Week", ["2023-W51", "2023-W52", "2024-W01"], "2024-01-08"),
        ("year,week", ["2023,51", "2023,52", "2024,1"], "2024-01-08"),
        ("year,month,day,hour", ["2024,2,29,23", "2024,2,29,24", "2024,3,1,1"], "2024-03-01T02:00"),
        (
            "date,hour,minute",
            ["2024-03-01,9,30", "2024-03-01,9,45", "2024-03-01,10,0"],
            "2024-03-01T10:15",
        ),
        ("day,at", ["2024-01-01,22:30", "2024-01-01,23:30", "2024-01-02,0:30"], "2024-01-02T01:30"),
    ],
)
def test_newest_first_is_turned_round(tmp_path, name, times, following):
    rows = [f"{time},{value}" for time, value in zip(times, [5.5, 3, 8], strict=True)]
    series = load(tmp_path, "\n".join([f"{name},v", *rows[::-1]]))
    assert series.values.tolist() == [5.5, 3, 8]
    assert series.clock.label(3) == following


@pytest.mark.parametrize(
    "text",
    [
        "year,v\n2000,1\n2001,2\n2003,9\n2004,4\n",
        "year,v\n2000,1\n2001,2\n2002,NA\n2003,9\n2004,4\n",
        "v\n1\n2\n\n9\n4\n",
    ],
)
def test_a_gap_is_reported_and_never_filled_from_the_future(tmp_path, text):
    series = load(tmp_path, text)
    assert series.values.tolist() == [1, 2, 2, 9, 4]
    assert series.observed.tolist() == [True, True, False, True, True]
    assert "1 missing value" in series.summary


@pytest.mark.parametrize(
    "labels",
    [
        ["Week 8", "Week 9", "Week 10"],
        ["Jan", "Feb", "March"],
        ["H2 2023", "H1 2024", "H2 2024"],
        ["FY2021/22", "FY2022/23", "FY2023/24"],
        ["202410", "202411", "202412"],
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_labels_that_are_no_dates_still_show_which_row_is_newest(tmp_path, labels, step):
    rows = [f"{label},{value}" for label, value in zip(labels, [5.5, 3, 8], strict=True)]
    assert load(tmp_path, "\n".join(["when,v", *rows[::step]])).values.tolist() == [5.5, 3, 8]


@pytest.mark.parametrize("spelling", ["{}/1/{}", "1/{}/{}"])
def test_dates_are_read_in_the_only_order_that_gives_even_steps(tmp_path, spelling):
    rows = [f"{spelling.format(i % 12 + 1, 2020 + i // 12)},{i}" for i in range(14)]
    series = load(tmp_path, "\n".join(["date,v", *rows]))
    assert (series.values.tolist(), series.label(14)) == (list(range(14)), "2021-03")
    with pytest.raises(InputError, match="the day or the month first"):
        load(tmp_path, "\n".join(["date,v", *rows[:12]]))


def test_a_code_for_missing_is_a_gap_and_is_named(tmp_path):
    series = load(tmp_path, "v\n11\n14\n-999\n12\n18\n")
    assert series.values.tolist() == [11, 14, 14, 12, 18] and not series.observed[2]
    assert "'-999' in 'v' (line 4)" in series.summary
    assert load_series(tmp_path / "series.csv", "v", keep_odd=True).values[2] == -999


def test_a_heart_rate_is_no_hour(tmp_path):
    series = load(tmp_path, "date,hr,v\n2024-03-01,120,1\n2024-03-02,60,2\n2024-03-03,70,3\n")
    assert series.values.tolist() == [1, 2, 3]


def test_one_column_may_have_decimal_commas(tmp_path):
    assert load(tmp_path, "v\n1,5\n2\n3,25\n").values.tolist() == [1.5, 2, 3.25]


def test_uneven_times_are_reported(tmp_path):
    assert "uneven" in load(tmp_path, "t,v\n0,1\n1,2\n2.5,3\n40,4\n").summary


def test_two_values_at_one_time_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"lines 2, 4, column 'year'.*same time"):
        load(tmp_path, "year,v\n2000,1\n2001,2\n2000,3\n")

"""Which of a table's columns tell the time."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise, starmap

import numpy as np

from fnann.errors import InputError
from fnann.files.columns import Column, read_column
from fnann.files.dates import UnclearDate, is_date, parse_dates
from fnann.files.headers import name_key
from fnann.files.numbers import is_number
from fnann.files.tables import Table

_TIME_NAME = re.compile(r"years?|yr|date|(date)?time(stamp|step)?|t|step|period|month|week|day")
_PARTS_OF_A_DAY = {"hour": 24, "hr": 24, "minute": 1440, "second": 86400}
_MONTHS, _DAYS = "jan feb mar apr may jun jul aug sep oct nov dec", "mon tue wed thu fri sat sun"
_CYCLES = _MONTHS.split(), _DAYS.split()


def read_times(table: Table, index: int) -> Column:
    """A column that is known to hold times."""
    return read_column(table, index, "date" if _has_dates(table, index) else "number")


def time_columns(
    table: Table, skip: Collection[int], known: Mapping[int, Column]
) -> Iterator[tuple[int, Column]]:
    """Each column that may tell the time, the likeliest first. Those `known` are not read again."""
    others = [index for index in range(len(table.names)) if index not in skip]
    keys = {name_key(table.names[index]): index for index in others}
    dated = [index for index in others if _has_dates(table, index)]
    for index in dated:
        days = known.get(index) or read_column(table, index, "date")
        yield index, _with_time_of_day(table, days, [i for i in dated if i > index], keys)
    if "year" in keys and keys.keys() & {"month", "quarter", "week"}:
        yield keys["year"], _with_time_of_day(table, _from_parts(table, keys), [], keys)
    for index in others:
        named = _TIME_NAME.fullmatch(name_key(table.names[index]))
        if named or (index == 0 and re.fullmatch(r"[12]\d{3}", table.cells[0, 0])):
            times = known.get(index) or read_column(table, index)
            gapless = np.median(np.diff(np.sort(times.values)).tolist() or [0]) == 1
            if times.kind == "number" and (named or gapless):
                yield index, times


def backward_labels(table: Table, skip: int) -> int | None:
    """A column of labels, such as `Week 40` or `March`, that shows the newest row to be first."""
    for index, name in enumerate(table.names):
        if index != skip and (index == 0 or _TIME_NAME.fullmatch(name_key(name))):
            labels = table.cells[:1000, index].tolist()
            if sum(starmap(_is_later, pairwise(labels))) > 0.7 * (len(labels) - 1):
                return index
    return None


def _is_later(one: str, other: str) -> bool:
    if is_number(one) or is_number(other):  # which might be anything, unless they count down
        return one.isdecimal() and other.isdecimal() and int(one) == int(other) + 1
    return _place(one) > _place(other) > ()


def _place(label: str) -> tuple[int, ...]:
    """What puts a label in order: any year, then a month or weekday, then its other numbers."""
    words = [word[:3] for word in re.findall(r"[a-z]+", label.lower())]
    numbers = list(map(int, re.findall(r"\d{1,9}", label)))
    named = [cycle.index(word) for cycle in _CYCLES for word in words if word in cycle]
    return *(n for n in numbers if n > 999), *named[:1], *(n for n in numbers if n <= 999)


def _has_dates(table: Table, index: int) -> bool:
    sample = table.cells[:20, index].tolist()
    return 2 * sum(map(is_date, sample)) > len(sample)


def _with_time_of_day(table: Table, days: Column, dated: list[int], keys: dict[str, int]) -> Column:
    """Whole days, plus the time of day if that has a column, or several, of its own."""
    if (days.values % 1 > 0).any():
        return days
    for index in dated:
        if re.match(r"\d\d?:", table.cells[0, index]):
            return days._replace(values=days.values + read_column(table, index, "date").values)
    for name, in_a_day in _PARTS_OF_A_DAY.items():
        # Only while times repeat: beside one row a day, `hr` is a heart rate.
        if name in keys and len(np.unique(days.values)) < len(days.values):
            part = read_times(table, keys[name])
            fractions = part.values / in_a_day if part.kind == "number" else part.values
            days = days._replace(values=days.values + fractions)
    return days


def _from_parts(table: Table, keys: dict[str, int]) -> Column:
    """Dates from columns called year, and week, quarter, or month and perhaps day."""
    year = table.cells[:, keys["year"]]
    if "month" in keys and ("day" in keys or "week" not in keys):
        day = table.cells[:, keys["day"]] if "day" in keys else "1"
        month = table.cells[:, keys["month"]]
        numeric = np.strings.isdecimal(month)
        texts = np.where(numeric, year + "-" + month + "-" + day, day + " " + month + " " + year)
    elif "week" in keys:
        texts = year + "-W" + np.strings.lstrip(table.cells[:, keys["week"]], "Ww")
    else:
        texts = year + "-Q" + np.strings.lstrip(table.cells[:, keys["quarter"]], "Qq")
    try:
        days = parse_dates(list(filter(is_date, dict.fromkeys(texts.tolist()))))[0]
    except UnclearDate as error:
        raise InputError(f"{table.path}: {error.args[0]!r} is not a date; correct it.") from None
    return Column("date", np.array([days.get(text, np.nan) for text in texts.tolist()]))

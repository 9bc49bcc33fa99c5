"""Dates and times as people spell them, turned into days since 1970."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from itertools import takewhile

import numpy as np

from fnann.files.clocks import fit_clock

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_PART = r"(?:q[1-4]|w(?:eek|k)? ?\d\d?)"  # of a year: a quarter or a week
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d{4}[-/m]\d\d?|\d\d?[-/]\d{4}",
    rf"(?:\d\d?[-/ ]?)?{_MONTH}[-/ ]?(?:\d\d?,? )?\d\d(?:\d\d)?|\d{{4}}[- ]{_MONTH}",
    rf"\d{{4}}[-/ ]?{_PART}|{_PART}[-/ ]\d{{4}}",
)
_DATE = re.compile(
    rf"(?P<day>{'|'.join(_DAYS)})(?:(?:t|,? )(?P<clock>{_CLOCK}) ?(?P<zone>z|utc|[+-][\d:]+)?)?"
    rf"|(?P<alone>{_CLOCK})",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_EPOCH = datetime(1970, 1, 1)
_ORDERS = ("ymd", "dmy", "mdy", "ym", "my")
FEWEST_STEPS = 4  # for even ones to show how dates are to be read


class UnclearDate(ValueError):
    """Arguments: the text, and why it has no single meaning."""


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def parse_dates(texts: list[str], usual: str | None = None) -> tuple[dict[str, float], str | None]:
    """Days since 1970 for each of `texts`, which all pass `is_date`; and "dmy" or "mdy", if used.

    Dates of one spelling settle their order of day and month together. If either order would do,
    it is the `usual` one, or else the only one that gives even steps.

    >>> parse_dates(["1970-01-02 12:00", "01/02/1970", "13/01/1970"])
    ({'1970-01-02 12:00': 1.5, '01/02/1970': 31.0, '13/01/1970': 12.0}, 'dmy')
    """
    days, orders = {}, set()
    spellings = defaultdict(list)
    for text in texts:
        if _ISO.match(text) and (day := _iso_days(text)) is not None:
            days[text] = day
        else:
            spellings[_spelling(text)].append(text)
    for spelling, alike in spellings.items():
        order, reading = _agreed_reading(alike, usual)
        days.update(zip(alike, reading, strict=True))
        if order in ("dmy", "mdy") and "a" not in spelling:  # a month's name shows no order
            orders.add(order)
    return days, orders.pop() if len(orders) == 1 else None


def _iso_days(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    epoch = _EPOCH.replace(tzinfo=UTC) if moment.tzinfo else _EPOCH
    return (moment - epoch).total_seconds() / 86400


def _spelling(text: str) -> str:
    day = re.sub(_CLOCK + ".*", "", text.lower()).rstrip("t, ")
    return re.sub(r"\d\d?", "0", re.sub("[a-z]+", "a", day))


def _agreed_reading(texts: list[str], usual: str | None) -> tuple[str, list[float]]:
    readings = {}
    for order in _ORDERS:
        days = takewhile(lambda day: day is not None, (_days(text, order) for text in texts))
        readings[order] = [day for day in days if day is not None]
    best = max(readings.values(), key=len)
    if len(best) < len(texts):
        raise UnclearDate(texts[len(best)], "is not a date in the order that the others have")
    whole = {order: days for order, days in readings.items() if len(days) == len(texts)}
    if usual in whole:
        return usual, whole[usual]
    doubtful = [t for t, *days in zip(texts, *whole.values(), strict=True) if len(set(days)) > 1]
    if doubtful:
        whole = {order: days for order, days in whole.items() if _has_even_steps(days)}
        if len(whole) != 1:
            raise UnclearDate(doubtful[0], "could have the day or the month first")
    return next(iter(whole.items()))


def _has_even_steps(days: list[float]) -> bool:
    distinct = np.unique(days)
    return len(distinct) > FEWEST_STEPS and fit_clock("date", distinct)[0] is not None


def _days(text: str, order: str) -> float | None:
    """Read `text` with its fields in `order`, if it can be read so."""
    parts = _DATE.fullmatch(text.lower())
    assert parts
    try:
        if parts["alone"]:
            return _fraction_of_day(parts["alone"])
        days = (_calendar_day(parts["day"], order) - _EPOCH).days
        zone = parts["zone"] or ""
        shift = datetime.fromisoformat(f"1970-01-01T00:00{zone}") if zone[1:2].isdigit() else None
        return (
            days
            + _fraction_of_day(parts["clock"] or "0:00")
            + (shift.timestamp() / 86400 if shift else 0)
        )
    except UnclearDate as error:
        raise UnclearDate(text, error.args[1]) from None
    except ValueError:
        return None


def _calendar_day(text: str, order: str) -> datetime:
    fields = dict(zip(order, re.findall(rf"{_PART}|{_MONTH}|\d+", text), strict=True))
    year, month, day = fields["y"], fields["m"], fields.get("d", "1")
    if (order[0] == "y" and len(year) != 4) or (order == "mdy" and re.match(r"\d+\.", text)):
        raise ValueError("nobody writes dates in this order")
    if month.startswith("w") and len(year) == 4:
        return datetime.fromisocalendar(int(year), int(month.lstrip("wek ")), 1)
    if month.startswith("q"):
        month = str(3 * int(month[1]) - 2)
    elif not month.isdigit():
        month = str(datetime.strptime(month[:3], "%b").month)
    moment = datetime(int(year) if len(year) == 4 else _full_year(year), int(month), int(day))
    if len(year) == 2 and moment.year > 2040:
        raise UnclearDate(text, "could be in either century")
    return moment


def _full_year(digits: str) -> int:
    return datetime.strptime(digits, "%y").year


def _fraction_of_day(clock: str) -> float:
    hours, minutes, seconds = [*map(float, clock.rstrip("apm ").split(":")), 0.0][:3]
    if clock.endswith("m"):
        hours = hours % 12 + 12 * clock.endswith("pm")
    return (3600 * hours + 60 * minutes + seconds) / 86400

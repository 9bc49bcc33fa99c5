"""Evenly spaced times, with perhaps a few missing."""

from typing import NamedTuple

import numpy as np

_DAY = 86_400_000  # milliseconds


class Clock(NamedTuple):
    """Evenly spaced times: start + step * index, counted in `unit`."""

    unit: str  # "number", "month", "weekday" or "millisecond"
    start: float
    step: float

    def label(self, index: int) -> str:
        """The time of an index, which may lie past the end of the series.

        >>> Clock("month", 0, 3).label(5)
        '1971-04'
        """
        time = self.start + self.step * index
        if self.unit == "number":
            return f"{time:.15g}"
        if self.unit == "month":
            return str(np.datetime64(round(time), "M"))
        if self.unit == "weekday":
            return str(np.busday_offset(np.datetime64(0, "D"), round(time)))
        return str(np.datetime_as_string(np.datetime64(round(time), "ms"), unit="auto"))


def fit_clock(kind: str, times: np.ndarray) -> tuple[Clock | None, np.ndarray]:
    """The clock on which ascending `times` are ticks, and the tick of each."""
    if len(times) > 1:
        unit, times = _in_calendar_units(times) if kind == "date" else ("number", times)
        differences = np.diff(times)
        steps = np.round(differences / np.quantile(differences, 0.25, method="lower"))
        ticks = np.concatenate([[0], np.cumsum(steps)])
        step = (times[-1] - times[0]) / ticks[-1]
        even = steps.all() and np.abs(times[0] + step * ticks - times).max() < 0.15 * step
        if even and ticks[-1] < 2 * len(times):
            return Clock(unit, float(times[0]), float(step)), ticks.astype(int)
    return None, np.arange(len(times))


def _in_calendar_units(days: np.ndarray) -> tuple[str, np.ndarray]:
    """Months differ in length, and a weekend is no gap in a series of working days."""
    dates = np.floor(days).astype(int).astype("datetime64[D]")
    months = dates.astype("datetime64[M]").astype(int)
    if np.diff(months).all() and np.diff(days).min() >= 26:
        return "month", months
    if np.diff(days).min() == 1 and (days % 1 == 0).all() and np.is_busday(dates).all():
        return "weekday", np.busday_count("1970-01-01", dates)
    return "millisecond", np.round(days * _DAY)

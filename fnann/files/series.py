"""One numeric column as a series in time, oldest first."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fnann.errors import InputError
from fnann.files.clocks import Clock, fit_clock
from fnann.files.columns import read_column
from fnann.files.oddities import odd_cells, odd_numbers
from fnann.files.tables import Table, count, listing, read_table
from fnann.files.times import backward_labels, read_times, time_columns


class Series(NamedTuple):
    values: np.ndarray  # float64, oldest first; a gap repeats the last value, never a later one
    observed: np.ndarray  # False in the gaps
    name: str
    clock: Clock | None  # None without a time column, or if its times are uneven
    summary: str

    def label(self, index: int) -> str:
        """The time of an index, or without a clock its step, counted from 1."""
        return self.clock.label(index) if self.clock else str(index + 1)


def load_series(
    path: str | Path,
    column: str | int,
    *,
    time: str | int | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    keep_odd: bool = False,
) -> Series:
    """Read `column`, in the order of `time`: by default the table's dates or years, if any.

    Unless `keep_odd`, a value such as -999 among temperatures is a gap.
    """
    table = read_table(path, sheet=sheet, encoding=encoding, expected=[column])
    index = table.find(column)
    name, written = table.names[index], read_column(table, index, "number")
    odd = [] if keep_odd else odd_numbers(written.values)
    values = written.without(odd).values
    if not len(rows := np.flatnonzero(~np.isnan(values))):
        raise InputError(f"{table.path}: column {name!r} is empty; choose another.")
    clock, steps, order = None, rows - rows[0], "in the file's order"
    if len(table.names) == 1:  # here an empty cell is a blank line
        steps = (table.lines[rows] - table.lines[rows[0]]) // np.diff(table.lines).min(initial=2)
    filled = table.take(rows)
    if time is None:
        found = next(time_columns(filled, [index], {}), None)
    else:
        found = table.find(time), read_times(filled, table.find(time))
    if found:
        when, times = found
        by_time = _time_order(filled, when, times.values)
        rows = rows[by_time]
        clock, steps = fit_clock(times.kind, times.values[by_time])
        order = f"in order of {table.names[when]!r}"
        if clock:
            order += f", from {clock.label(0)} to {clock.label(steps[-1])}"
        else:
            order += ", whose uneven steps are taken as even"
    elif (labels := backward_labels(filled, index)) is not None:
        rows, steps = rows[::-1], steps[-1] - steps[::-1]
        order = f"from the last row up, since {table.names[labels]!r} runs backwards"
    observed = np.zeros(steps[-1] + 1, dtype=bool)
    observed[steps] = True
    summary = f"Read {count(len(rows), 'value')} of {name!r}, {order}.\n{_gaps(observed, clock)}"
    if odd:
        summary += (
            f" Taken as missing: {odd_cells(table, index, written, odd)}; --keep-odd keeps them."
        )
    if table.notes:
        summary += f" Left out: {'; '.join(table.notes)}."
    return Series(values[rows][np.cumsum(observed) - 1], observed, name, clock, summary)


def _gaps(observed: np.ndarray, clock: Clock | None) -> str:
    missing = np.flatnonzero(~observed).tolist()
    if not missing:
        return "No gaps."
    places = [clock.label(step) if clock else f"step {step + 1}" for step in missing[:3]]
    where = ", ".join(places) + (", ..." if len(missing) > 3 else "")
    return f"Gaps: {count(len(missing), 'missing value')} ({where}) filled with the value before."


def _time_order(table: Table, when: int, times: np.ndarray) -> np.ndarray:
    place = f"column {table.names[when]!r}"
    if np.isnan(times).any():
        line = table.lines[np.isnan(times).argmax()]
        raise InputError(f"{table.path}, line {line}, {place}: the time is missing; fill it in.")
    order = np.argsort(times, kind="stable")
    if len(ties := np.flatnonzero(np.diff(times[order]) == 0)):
        lines = table.lines[order[ties[0] : ties[0] + 2]].tolist()
        raise InputError(
            f"{table.path}, lines {listing(lines)}, {place}: two values have the same time. Keep "
            "one series in the file, or name the column that orders it with --time."
        )
    return order

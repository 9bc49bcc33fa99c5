"""Rows that are not independent: those of one subject, and those that follow each other in time.

Split at random, such rows give each other's answers away, and the score shows skill that a new
subject or a later day will not see.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fnann.errors import InputError
from fnann.files import names
from fnann.files.columns import Column, read_column
from fnann.files.tables import Table
from fnann.files.times import time_columns

FEWEST_GROUPS = 8  # enough for a test set and five folds
FEWEST_PAIRS, FEWEST_TIMES = 8, 20  # to be evidence
SELDOM = 0.2  # a target is fixed for an id if it differs there this much as often as elsewhere
CLEARLY, STRONGLY = 0.2, 0.8  # correlations between neighbours

_CODE = re.compile(r"[^\W\d]{1,8}[-_ ]?\d+")  # P017


class Relation(NamedTuple):
    """How the rows are related, by which column (None for the file's order), and its values."""

    role: str  # "group" or "time"
    column: int | None
    values: np.ndarray


def find_relation(
    table: Table,
    y: np.ndarray,
    classes: int,
    columns: Mapping[int, Column],
    features: Collection[int],
    skip: Collection[int],
) -> Relation | None:
    """Subjects, or else time, or else any repeated id that is no feature.

    Args:
        y: each row's class number, or its quantity if `classes` is 0.
        columns: those that have been read, by index.
        features: the indices of those that are to be learnt from.
        skip: the indices of those that are not to be looked at.
    """
    if len(features) == 1:  # With one column to go by, looking it up is the whole task.
        skip = {*skip, *features}
    ids = dict(sorted(_repeated_ids(table, columns, skip), key=lambda found: found[1].max()))
    for index, groups in ids.items():
        signs = names.is_subject(table.names[index]), _is_fixed_within(groups, y)
        if all(signs) or (any(signs) and groups.max() + 1 >= FEWEST_GROUPS):
            return Relation("group", index, groups)
    signals = _signals(y, classes)
    with suppress(InputError):  # A column that was dropped need not be readable.
        for index, times in time_columns(table, skip, columns):
            earliest = np.nan_to_num(np.sort(times.values)[0])  # A row with no time only trains.
            values = np.nan_to_num(times.values, nan=earliest)
            if _runs_in_time(times.kind, values, signals):
                return Relation("time", index, values)
    if _wander_together(signals, y, [columns[index] for index in features]):
        return Relation("time", None, np.arange(len(y), dtype=float))
    spare = (i for i in ids if i not in features and ids[i].max() + 1 >= FEWEST_GROUPS)
    return next((Relation("group", i, ids[i]) for i in spare), None)


def _repeated_ids(
    table: Table, columns: Mapping[int, Column], skip: Collection[int]
) -> Iterator[tuple[int, np.ndarray]]:
    """Columns that by their name or their look label things, some of which have several rows."""
    for index, name in enumerate(table.names):
        looks = table.cells[:20, index].tolist()
        numbered = any(map(str.isdigit, "".join(looks)))
        labels = names.is_label(name, numbered) or all(map(_CODE.fullmatch, looks))
        if index in skip or not (labels or (index in columns and _counts_blocks(columns[index]))):
            continue
        with suppress(InputError):
            column = columns.get(index) or read_column(table, index, "category")
            if column.kind == "date" or (column.values % 1 > 0).any():
                continue
            groups = np.unique(column.values, return_inverse=True, equal_nan=False)[1]
            if 2 < groups.max() + 1 < len(groups):
                yield index, groups


def _counts_blocks(column: Column) -> bool:
    """Whether it runs 1, 1, 1, 2, 2, 3..., as the number of a recording does over its frames."""
    values = column.values
    spans = column.kind == "number" and values[0] in (0, 1) and values[-1] >= FEWEST_TIMES
    return bool(spans and np.isin(np.diff(values), (0, 1)).all())


def _is_fixed_within(groups: np.ndarray, y: np.ndarray) -> bool:
    order = np.argsort(groups, kind="stable")
    differs = (np.diff(y[order]) != 0)[np.diff(groups[order]) == 0]
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return len(differs) >= FEWEST_PAIRS and bool(differs.mean() <= SELDOM * (1 - shares @ shares))


def _signals(y: np.ndarray, classes: int) -> np.ndarray:
    """The target as columns: a quantity without its extremes, or the commonest classes."""
    if classes:
        return y[:, None] == np.argsort(-np.bincount(y), kind="stable")[:10]
    return np.clip(y, *np.quantile(y, [0.01, 0.99]))[:, None]


def _runs_in_time(kind: str, times: np.ndarray, signals: np.ndarray) -> bool:
    """Whether the target at one time resembles that at the next.

    In a file that is not in their order, dates may be a mere attribute, such as a birthday. So
    there a straight trend does not count, and nor does a number that is only named like a time.
    """
    ticks, tick, counts = np.unique(times, return_inverse=True, return_counts=True)
    in_order = _is_sorted(times, share=0.9)
    if len(ticks) < FEWEST_TIMES or not (in_order or kind == "date"):
        return False
    means = np.stack([np.bincount(tick, signal) / counts for signal in signals.T], axis=1)
    if not in_order:
        line = np.vander(ticks - ticks.mean(), 2)
        means = (means - line @ np.linalg.lstsq(line, means)[0]).round(9)
    return _likeness(means) > max(CLEARLY, 3 / len(ticks) ** 0.5)


def _wander_together(signals: np.ndarray, y: np.ndarray, features: list[Column]) -> bool:
    """Whether the target and a feature both change slowly down the file, and no sort made it so."""
    if len(y) < FEWEST_TIMES or _likeness(signals) < STRONGLY:
        return False
    if any(_is_in_blocks(values) for values in [y, *(column.values for column in features)]):
        return False
    numbers = [column.values[~np.isnan(column.values)] for column in features]
    return any(_likeness(values[:, None]) > STRONGLY for values in numbers)


def _likeness(series: np.ndarray) -> float:
    """The highest correlation, among the columns, between one row and the next."""
    centred = series - series.mean(axis=0)
    variances = np.maximum((centred**2).sum(axis=0), np.finfo(float).tiny)
    return float(((centred[1:] * centred[:-1]).sum(axis=0) / variances).max())


def _is_sorted(values: np.ndarray, share: float) -> bool:
    steps = np.diff(values)
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) >= share * np.count_nonzero(steps))


def _is_in_blocks(values: np.ndarray) -> bool:
    """Whether the file is sorted by these values, or keeps equal ones together."""
    values = values[~np.isnan(values)]
    runs, distinct = np.count_nonzero(np.diff(values)) + 1, len(np.unique(values))
    return _is_sorted(values, share=1) or runs == distinct <= len(values) / 2

"""Which columns are worth learning from, and how each becomes inputs of a network."""

from typing import NotRequired, TypedDict

import numpy as np

from fnann.errors import InputError
from fnann.files import names
from fnann.files.columns import Column, label_key
from fnann.files.numbers import parse_number
from fnann.files.tables import Table

MAX_CATEGORIES = 100  # rarer ones share the code of an empty cell: all zeros
MAX_INPUTS = 500_000_000  # rows x features: 2 GB
ROW_ID = "row id"


class Feature(TypedDict):
    """How to encode one column. Plain data, so that it can be saved as JSON."""

    name: str
    kind: str
    offset: NotRequired[float]  # subtracted from a number or a date before it becomes float32
    range: NotRequired[list[float]]  # its least and greatest values
    odd: NotRequired[list[float]]  # values that are taken as empty
    percent: NotRequired[bool]  # whether numbers were written as 12%
    order: NotRequired[str | None]  # of dates in figures: "dmy" or "mdy"
    labels: NotRequired[list[str]]
    exact: NotRequired[bool]


def why_useless(name: str, column: Column) -> str | None:
    """The reason to leave a column out, judged without sight of the target."""
    values = column.values[~np.isnan(column.values)]
    if not len(values):
        return "empty"
    ticks = column.kind == "category" and 10 * len(values) < 9 * len(column.values)
    if values.min() == values.max() and not ticks:
        return "constant"
    if column.kind == "number" and _is_numeric_id(name, values):
        return ROW_ID
    if column.kind == "category":
        counts = np.bincount(values.astype(int))
        words = np.mean([label.count(" ") + 1 for label in column.labels[:1000]])
        if len(counts) > 5 and 2 * len(counts) > len(values):
            return "free text" if words >= 2 else ROW_ID
        if words >= 4 and (4 * np.sum(counts == 1) >= len(counts) or ticks):
            return "free text"
    return None


def _is_numeric_id(name: str, values: np.ndarray) -> bool:
    if (values != np.round(values)).any():
        return False
    distinct = np.unique(values)
    if names.says_id(name):
        return 2 * len(distinct) > len(values) or len(distinct) > MAX_CATEGORIES
    unique = len(distinct) == len(values)
    counts_up = np.mean(np.abs(np.diff(values)) == 1) >= 0.9
    if names.is_counted_quantity(name):
        return False
    if names.says_number(name) and counts_up and len(distinct) > 10:
        return True
    if names.says_only_number(name):
        return unique
    gapless = np.mean(np.diff(distinct) == 1) >= 0.9
    is_year = distinct[0] >= 1000 and distinct[-1] <= 2200
    long_enough = len(values) >= (10 if distinct[0] in (0, 1) else 100)  # ages 20 to 40 are no ids
    return unique and gapless and long_enough and not is_year


def is_code(name: str, column: Column) -> bool:
    """Whether a column's numbers only name things, as those of store_id do."""
    return column.kind == "number" and names.says_id(name)


def plan_feature(
    table: Table, index: int, column: Column, exact: bool, odd: list[float]
) -> Feature:
    name = table.names[index]
    if column.kind == "category":
        common = np.sort(np.argsort(-column.label_counts(), kind="stable")[:MAX_CATEGORIES])
        labels = [column.labels[index] for index in common]
        return Feature(name=name, kind="category", labels=labels, exact=exact)
    # float32 keeps seven digits: too few for the seconds in a timestamp. Scaling undoes the shift.
    low, high = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    if column.kind == "date":
        return Feature(name=name, kind="date", offset=low, range=[low, high], order=column.order)
    offset = low if abs(low) > 100 * (high - low) else 0.0
    percent = table.cells[column.first_filled, index].endswith("%")
    return Feature(
        name=name, kind="number", offset=offset, range=[low, high], odd=odd, percent=percent
    )


def input_names(feature: Feature) -> list[str]:
    if feature["kind"] == "category":
        return [f"{feature['name']}={label}" for label in feature["labels"]]
    return [feature["name"]]


def label_positions(feature: Feature, column: Column) -> np.ndarray:
    """Where each of the column's labels stands among the feature's; -1 if it is not there."""
    exact = feature["exact"]
    known = {label_key(label, exact): index for index, label in enumerate(feature["labels"])}
    by_value = {} if exact else {parse_number(key): index for key, index in known.items()}
    by_value.pop(None, None)  # 2.50 is 2.5, unless the feature has both
    keys = [label_key(label, exact) for label in column.labels]
    return np.array([known.get(key, by_value.get(_decimal(key), -1)) for key in keys], dtype=int)


def _decimal(label: str) -> float | None:
    return parse_number(label) if "." in label else None


def encode(table: Table, features: list[Feature], columns: list[Column]) -> np.ndarray:
    """The (rows, inputs) matrix: categories one-hot, empty numbers NaN."""
    sizes = [len(input_names(feature)) for feature in features]
    rows = len(table.lines)
    if rows * sum(sizes) > MAX_INPUTS:
        raise InputError(
            f"{table.path}: {rows:,} rows of {sum(sizes):,} features would take over 2 GB; use "
            "fewer rows, or --drop columns that have many categories."
        )
    x = np.zeros((rows, sum(sizes)), dtype=np.float32)
    for feature, column, start in zip(features, columns, np.cumsum([0, *sizes[:-1]]), strict=True):
        if feature["kind"] == "category":
            filled = np.flatnonzero(~np.isnan(column.values))
            positions = label_positions(feature, column)[column.values[filled].astype(int)]
            x[filled[positions >= 0], start + positions[positions >= 0]] = 1
            continue
        values = column.values - feature["offset"]
        if (huge := np.abs(values) > np.finfo(np.float32).max).any():
            index = table.find(feature["name"])
            text = table.cells[huge.argmax(), index]
            raise table.fault(index, text, "is too large to compute with. Rescale the column.")
        x[:, start] = values
    return x

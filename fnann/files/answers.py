"""A table's target: quantities, or classes with their labels as they were written."""

import re

import numpy as np

from fnann.errors import InputError
from fnann.files.columns import Column, read_column
from fnann.files.tables import Table

FEW = 20  # whole numbers with at most this many values are classes
MAX_CLASSES = 1000


def read_target(table: Table, index: int, task: str | None, exact: bool) -> Column:
    """The target's column, once it is known to suit the task."""
    column = read_column(table, index, "category" if exact else None, exact)
    if column.kind == "date" or (column.kind == "category" and task == "quantity"):
        text = table.cells[column.first_filled, index]
        remedy = "Choose another target" + (", or --task classes." if column.labels else ".")
        raise table.fault(index, text, f"is not a number to predict. {remedy}")
    return column


def read_answers(
    table: Table, index: int, column: Column, task: str | None
) -> tuple[np.ndarray, tuple[str, ...]]:
    """y and the classes' labels, of which a quantity has none. No cell of `column` is empty."""
    distinct, codes = np.unique(column.values, return_inverse=True)
    labels = [column.labels[int(code)] for code in distinct] if column.labels else []
    if column.kind == "number":
        if task == "quantity" or (task is None and not _are_classes(table, index, distinct)):
            codes = column.values
        else:
            codes, labels = _as_written(table, index, column.values)
    place, values = f"{table.path}, column {table.names[index]!r}", len(labels) or len(distinct)
    if values == 1:
        raise InputError(f"{place}: every row has the same value; choose a target that varies.")
    if len(labels) > min(MAX_CLASSES, max(FEW, len(codes) // 2)):
        raise InputError(
            f"{place}: {values:,} different values in {len(codes):,} rows are too many for "
            "classes. Choose another target, or give a quantity as plain numbers."
        )
    return codes.astype(np.int32) if labels else codes, tuple(labels)


def _are_classes(table: Table, index: int, distinct: np.ndarray) -> bool:
    """Whole numbers that recur, and are few or, like 007, are written as codes."""
    recur = len(distinct) <= max(2, len(table.lines) // 2) and (distinct % 1 == 0).all()
    padded = (re.fullmatch(r"0\d\d+", text) for text in table.cells[:1000, index].tolist())
    return bool(recur and (len(distinct) <= FEW or any(padded)))


def _as_written(table: Table, index: int, numbers: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Class numbers and labels, in numerical order. 3.1 and 3.10 are two classes; 3 and 3.0 one."""
    spelt = read_column(table, index, "category")
    first, codes = np.unique(spelt.values, return_index=True, return_inverse=True)[1:]
    order = np.argsort(numbers[first], kind="stable")
    return np.argsort(order)[codes], [spelt.labels[int(spelt.values[row])] for row in first[order]]

"""A table as the arrays that a network learns from."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fnann.errors import InputError
from fnann.files.answers import read_answers, read_target
from fnann.files.columns import Column, read_column
from fnann.files.features import (
    MAX_CATEGORIES,
    ROW_ID,
    encode,
    input_names,
    is_code,
    plan_feature,
    why_useless,
)
from fnann.files.oddities import mistyped_labels, odd_cells, odd_numbers
from fnann.files.relations import Relation, find_relation
from fnann.files.schemas import SCHEMA_VERSION, Schema
from fnann.files.tables import Table, count, line_listing, listing, read_table

Name = str | int


class Dataset(NamedTuple):
    x: np.ndarray  # (rows, features) float32; NaN where a number is missing; not scaled
    y: np.ndarray  # (rows,) int32 indices into `classes`, or float64 quantities
    task: str  # "classes" or "quantity"
    classes: tuple[str, ...]
    feature_names: tuple[str, ...]
    summary: str  # what was read, what was left out, and a line for each precaution
    schema: Schema  # encodes another file in the same way
    lines: np.ndarray  # each row's line in the file
    groups: np.ndarray | None  # (rows,) int32, if rows are to be kept together
    times: np.ndarray | None  # (rows,) float64, if only later rows are to be held out


def load_dataset(
    path: str | Path,
    target: Name,
    *,
    task: str | None = None,
    drop: Sequence[Name] = (),
    sheet: Name | None = None,
    encoding: str = "utf-8",
    categories: Sequence[Name] = (),
    group: Name | None = None,
    time: Name | None = None,
    independent: bool = False,
    keep_odd: bool = False,
) -> Dataset:
    """Read a table, to predict its `target` column from the others.

    Columns go by name, or by position from 1. Those in `categories` are one-hot whatever they
    hold, each spelling apart. `group` and `time` are not features; `time` sorts the rows.
    Without either, repeated subjects and rows in time are looked for, unless `independent`.
    Unless `keep_odd`, a cell such as -9999 or a mistyped class is taken as empty.
    """
    if task not in (None, "classes", "quantity"):
        raise InputError(f"The task is 'classes' or 'quantity', not {task!r}.")
    drop, categories = ([n] if isinstance(n, str) else n for n in (drop, categories))
    table = read_table(path, sheet=sheet, encoding=encoding, expected=[target, *drop, *categories])
    answer, exact = table.find(target), {table.find(name) for name in categories}
    roles = {table.find(name): "as asked" for name in drop}
    keys = {"group": group, "time": time}
    indices = {role: table.find(name) for role, name in keys.items() if name is not None}
    roles |= {index: f"the {role}" for role, index in indices.items()}
    if answer in roles:
        raise InputError(
            f"{table.path}: {table.names[answer]!r} is the target, so it cannot also be dropped, "
            "the group or the time."
        )

    needed = {"target": read_target(table, answer, task, answer in exact)}
    needed |= {role: _read_key(table, index, role) for role, index in indices.items()}
    careful = set() if keep_odd else set(range(len(table.names))) - exact
    emptied = []
    if answer in careful and (odd := _odd_answers(needed["target"])):
        emptied.append(odd_cells(table, answer, needed["target"], odd))
        needed["target"] = needed["target"].without(odd)
    rows, left_out = _usable_rows(table, needed)
    if len(rows) < len(table.lines) or time is not None:
        table = table.take(rows)
    kept = {role: column.values[rows] for role, column in needed.items()}
    answers = needed["target"]._replace(values=kept["target"])
    y, classes = read_answers(table, answer, answers, task)

    columns, unused = _read_columns(table, answer, roles, exact)
    relation = None
    if not (indices or independent):
        useful = columns.keys() - unused.keys()
        relation = find_relation(table, y, len(classes), columns, useful, {answer, *exact})
    if relation:
        kept[relation.role] = relation.values
        if relation.role == "group" and relation.column is not None:
            unused[relation.column] = "the group"
    left_out += (reasons := _reasons(table, unused))
    if not (used := sorted(columns.keys() - unused.keys())):
        found = "".join(f" Left out: {reason}." for reason in reasons)
        raise InputError(f"{table.path} has no column to learn from, besides the target.{found}")
    features, inputs = [], []
    for index in used:
        column = columns[index]
        odd = odd_numbers(column.values) if index in careful and column.kind == "number" else []
        if odd:
            emptied.append(odd_cells(table, index, column, odd))
            column = column.without(odd)
        features.append(plan_feature(table, index, column, index in exact, odd))
        inputs.append(column)

    x = encode(table, features, inputs)
    schema = Schema(
        version=SCHEMA_VERSION,
        columns=list(table.names),
        has_header=table.has_header,
        target=table.names[answer],
        task="classes" if classes else "quantity",
        classes=list(classes),
        features=features,
    )
    names = tuple(name for feature in features for name in input_names(feature))
    summary = _summary(table, schema, x, [answers, *inputs], left_out)
    if emptied:
        summary += f"\nOdd, and taken as empty: {'; '.join(emptied)}. --keep-odd keeps them."
    if relation:
        summary += f"\n{_precaution(table, relation)}. --independent splits them at random."
    groups = kept["group"].astype(np.int32) if "group" in kept else None
    return Dataset(
        x, y, schema["task"], classes, names, summary, schema, table.lines, groups, kept.get("time")
    )


def _odd_answers(column: Column) -> list[float]:
    if column.kind == "number":
        return odd_numbers(column.values)
    return list(mistyped_labels(column.labels, column.label_counts()))


def _read_key(table: Table, index: int, role: str) -> Column:
    column = read_column(table, index, "category" if role == "group" else None)
    if role == "time" and column.kind == "category":
        text = table.cells[column.first_filled, index]
        raise table.fault(index, text, "is not a date or a number, so it cannot order the rows.")
    return column


def _usable_rows(table: Table, needed: dict[str, Column]) -> tuple[np.ndarray, list[str]]:
    """The rows that have a target (and a group and a time), in order, and notes on the rest."""
    usable = np.ones(len(table.lines), dtype=bool)
    notes = []
    for role, column in needed.items():
        if (empty := usable & np.isnan(column.values)).any():
            where = line_listing(table.lines[empty])
            notes.append(f"{count(empty.sum(), 'row')} with no {role} ({where})")
            usable &= ~empty
        if not usable.any():
            raise InputError(f"{table.path}: the {role} column is empty; choose another.")
    rows = np.flatnonzero(usable)
    if "time" in needed:
        rows = rows[np.argsort(needed["time"].values[rows], kind="stable")]
    return rows, notes


def _read_columns(
    table: Table, answer: int, roles: dict[int, str], exact: set[int]
) -> tuple[dict[int, Column], dict[int, str]]:
    """The columns that have no role, and the reason for each column that is to be no feature."""
    columns, unused = {}, dict(roles)
    for index, name in enumerate(table.names):
        if index == answer or index in roles:
            continue
        column = read_column(table, index, "category" if index in exact else None, index in exact)
        why = why_useless(name, column)
        alone = len(table.names) - len(roles) == 2  # x = 1, 2, 3... is all there is to go by
        wanted = index in exact or (alone and why == ROW_ID and column.kind == "number")
        if why and (why == "empty" or not wanted):
            unused[index] = why
        elif not why and is_code(name, column):
            column = read_column(table, index, "category")
        columns[index] = column
    return columns, unused


def _reasons(table: Table, unused: dict[int, str]) -> list[str]:
    """The names of the unused columns, gathered under each reason."""
    names = defaultdict(list)
    for index, why in sorted(unused.items()):
        names[why].append(table.names[index])
    return [f"{listing(these)} ({why})" for why, these in names.items()]


def _precaution(table: Table, relation: Relation) -> str:
    if relation.column is None:
        return "Each row resembles the one before, as in time, so only later ones are held out"
    name = table.names[relation.column]
    if relation.role == "group":
        return f"Rows of one {name!r} are related, so they are held out together"
    return f"Rows near in {name!r} are related, so only later ones are held out"


def _summary(
    table: Table, schema: Schema, x: np.ndarray, columns: list[Column], left_out: list[str]
) -> str:
    features = schema["features"]
    kinds = [feature["kind"] for feature in features]
    nouns = {"number": "numeric", "category": "categorical", "date": "date"}
    sources = [count(kinds.count(k), f"{noun} column") for k, noun in nouns.items() if k in kinds]
    read = [f"{count(x.shape[1], 'feature')} from {', '.join(sources)}"]
    if empty := sum(int(np.isnan(column.values).sum()) for column in columns):
        read.append(count(empty, "empty cell"))
    if respelt := [text for column in columns for text in column.respelt]:
        read.append(f"{listing(respelt, 3)} merged with a commoner spelling")
    target = f"has {len(schema['classes'])} classes" if schema["classes"] else "is a quantity"
    read.append(f"target {schema['target']!r} {target}")
    for feature, column in zip(features, columns[1:], strict=True):
        if (rare := len(column.labels) - MAX_CATEGORIES) > 0:
            left_out = [*left_out, f"the {rare:,} rarest categories of {feature['name']!r}"]
    return (
        f"Read {count(len(x), 'row')}{'' if table.has_header else ' (no header)'}: "
        f"{'; '.join(read)}.\nLeft out: {'; '.join([*left_out, *table.notes]) or 'nothing'}."
    )

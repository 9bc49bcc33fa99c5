"""Encode new rows exactly as a model's training table was encoded."""

from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from fnann.errors import InputError
from fnann.files.columns import Column, read_column
from fnann.files.features import Feature, encode, label_positions
from fnann.files.oddities import odd_cells
from fnann.files.tables import Table, count, line_listing, listing, read_table

SCHEMA_VERSION = 2  # 1 is the same, without a feature's `range`, `odd`, `percent` and `order`


class Schema(TypedDict):
    """All that is remembered of a training table. `json.dumps` takes it as it is."""

    version: int
    columns: list[str]  # every column, in the file's order
    has_header: bool
    target: str
    task: str
    classes: list[str]
    features: list[Feature]


class Inputs(NamedTuple):
    x: np.ndarray  # one row for each row of the file, in its order
    ids: tuple[str, ...] | None  # the id column's cells, as written
    lines: np.ndarray
    summary: str
    outside: dict[int, list[str]]  # rows, with their columns that are far from the training range


def load_inputs(
    path: str | Path,
    schema: Schema,
    *,
    id_column: str | int | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> Inputs:
    """Read rows to predict. Columns match by name; an unseen category counts as an empty cell."""
    if schema.get("version") not in (1, SCHEMA_VERSION):
        raise InputError(
            f"The model describes its table in format {schema.get('version')}, and this fnann "
            f"reads up to format {SCHEMA_VERSION}. Upgrade fnann, or train the model again."
        )
    features = schema["features"]
    table = read_table(
        path, sheet=sheet, encoding=encoding, expected=[feature["name"] for feature in features]
    )
    ids = None if id_column is None else tuple(table.cells.column(table.find(id_column)).texts())
    if not (table.has_header and schema["has_header"]):
        table = _named_by_position(table, schema)
    columns, unseen, odd = [], [], []
    outside: dict[int, list[str]] = {}
    for feature, index in zip(features, _positions(table, schema), strict=True):
        how = feature["kind"], feature.get("exact", False), feature.get("order")
        column = read_column(table, index, *how)
        if np.isin(column.values, codes := feature.get("odd", [])).any():
            odd.append(odd_cells(table, index, column, codes))
            column = column.without(codes)
        columns.append(column)
        if column.labels and len(new := np.flatnonzero(label_positions(feature, column) < 0)):
            unseen.append(f"{listing([column.labels[i] for i in new], 3)} in {feature['name']!r}")
        for row in _far_rows(table, index, feature, column):
            outside.setdefault(row, []).append(feature["name"])
    summary = f"Read {count(len(table.lines), 'row')}."
    if unseen:
        summary += f" Unknown to the model, and taken as empty: {'; '.join(unseen)}."
    if odd:
        summary += f" Taken as empty, as in training: {'; '.join(odd)}."
    if outside:
        names = list(dict.fromkeys(name for names in outside.values() for name in names))
        summary += (
            f" Far outside the training range, so not to be trusted: {listing(names, 3)} "
            f"({line_listing(table.lines[sorted(outside)])}). Check the units."
        )
    if table.notes:
        summary += f" Left out: {'; '.join(table.notes)}."
    return Inputs(encode(table, features, columns), ids, table.lines, summary, outside)


def _far_rows(table: Table, index: int, feature: Feature, column: Column) -> list[int]:
    """Rows beyond the training range by more than its width, or with 50% where it had 50."""
    if "range" not in feature:
        return []
    low, high = feature["range"]
    far = (column.values < 2 * low - high) | (column.values > 2 * high - low)
    if not feature.get("percent", True) and high > 2:
        far |= (table.cells.column(index).letters() == ord("%")).any(axis=0)
    return np.flatnonzero(far).tolist()


def _positions(table: Table, schema: Schema) -> list[int]:
    """Each feature's column. A lost "X" is never replaced by the "x" that stood beside it."""
    positions = []
    for feature in schema["features"]:
        name = feature["name"]
        index = table.named(name)
        if index is None or (
            table.names[index] != name and table.names[index] in schema["columns"]
        ):
            raise InputError(
                f"{table.path} has no column {name!r}, which the model needs. "
                + table.suggestion(name)
            )
        positions.append(index)
    return positions


def _named_by_position(table: Table, schema: Schema) -> Table:
    """Without names on both sides, columns must stand as in training; the target may be absent."""
    everything = schema["columns"]
    without_target = [name for name in everything if name != schema["target"]]
    # "1,2," could lack the target or its last value: they agree only if the target comes last.
    unclear = table.ends_empty and everything[-1] != schema["target"]
    for names in [everything] if unclear else [everything, without_target]:
        if len(names) == len(table.names):
            return table._replace(names=tuple(names), has_header=True)
    raise InputError(
        f"{table.path} has {count(len(table.names), 'column')}. With no header to match them by, "
        f"it needs the training table's {len(everything)} in the same order, or all but the target."
    )

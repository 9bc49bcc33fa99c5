"""Cells that are surely not what they say: codes for "missing", slips, and mistyped labels."""

import re
from collections.abc import Sequence

import numpy as np

from fnann.files.columns import Column
from fnann.files.tables import Table, line_listing, listing

GAP = 10  # a value is isolated if the gap to the others is this many times their spread
MOST_VALUES = 5  # more isolated values than this are a cluster of real ones
RARE = 0.02  # of the cells
FEWEST_CELLS = 20  # to call any of them rare
LONG_TAIL = 10  # a tail this many times as long as the middle half has wide gaps by nature

_CODE = re.compile(r"-?(99+(\.9+)?|(\d)\3\3+|3276[78]|65535|[\d.]+e\+[23]\d)")


def odd_numbers(column: np.ndarray) -> list[float]:
    """The values, if any, that stand far from all the others, and are rare or look like a code.

    >>> odd_numbers(np.array([15.2, -999, 17.1, 18.5, np.nan, -999]))
    [-999.0]
    >>> odd_numbers(2.0 ** np.arange(30))
    []
    """
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(values) < 3:
        return []
    half = len(values) // 2
    widths = values[half:] - values[:-half]
    first = int(widths.argmin())  # of the half of the values that lie closest together
    rare = RARE * counts.sum() if counts.sum() >= FEWEST_CELLS else 0
    odd: list[int] = []
    for outwards in np.arange(first, len(values)), np.arange(first + half, -1, -1):
        distances = np.abs(values[outwards] - values[outwards[0]])
        gaps = np.flatnonzero(np.diff(distances)[half:] > GAP * distances[half:-1]) + half
        gaps = gaps[gaps >= len(outwards) - 1 - MOST_VALUES]
        if not len(gaps):
            continue
        far = outwards[gaps[0] + 1 :]
        codes = [index for index in far if _is_code(values[index])]
        slips = np.setdiff1d(far, codes)
        few = counts[slips].sum() <= np.ceil(rare)
        odd += far.tolist() if few and distances[gaps[0]] < LONG_TAIL * widths[first] else codes
    # Among values that are never negative, -999 is a code however widely they spread.
    if values[0] <= -99 and values[1] >= 0 and _is_code(values[0]):
        odd.append(0)
    return values[np.unique(odd).astype(int)].tolist()


def odd_cells(table: Table, index: int, column: Column, odd: Sequence[float]) -> str:
    """What the cells with these values say, and where they are."""
    rows = np.flatnonzero(np.isin(column.values, odd))
    texts = list(dict.fromkeys(table.cells[rows[:100], index].tolist()))
    return f"{listing(texts, 3)} in {table.names[index]!r} ({line_listing(table.lines[rows])})"


def _is_code(value: float) -> bool:
    return _CODE.fullmatch(f"{value:.10g}") is not None


def mistyped_labels(labels: Sequence[str], counts: np.ndarray) -> list[int]:
    """The labels that hardly occur, and are one slip of the hand from a common one.

    >>> mistyped_labels(["no", "yes", "yse", "maybe"], np.array([50, 40, 1, 1]))
    [2]
    """
    return [
        rare
        for rare in np.flatnonzero(counts <= max(2, counts.sum() / 500)).tolist()
        if any(
            _one_slip_apart(labels[rare], labels[common])
            for common in np.flatnonzero(counts >= 10 * counts[rare]).tolist()
        )
    ]


def _one_slip_apart(one: str, other: str) -> bool:
    """A letter added, lost, changed or swapped. Labels such as A1 and A2 differ on purpose."""

    def shortened(label: str) -> set[str]:
        label = label.casefold()
        return {label, *(label[:i] + label[i + 1 :] for i in range(len(label)))} - {""}

    same_signs = re.findall(r"[\d+-]", one) == re.findall(r"[\d+-]", other)
    return same_signs and not shortened(one).isdisjoint(shortened(other))

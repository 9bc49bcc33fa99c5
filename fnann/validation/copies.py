"""Rows that are copies of each other. A model that has seen one needs no skill to get the other."""

from collections.abc import Iterator

import numpy as np
import scipy

FEWEST_DISTINCT = (
    20  # fewer are a short list of cases, such as a truth table, that is bound to recur
)
ROWS_AT_ONCE = 4096


def with_copies_together(x: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray | None, int]:
    """Groups that keep both the copies of a row and any given group whole, and how many are copies.

    Where the columns have so few values that equal rows would arise by chance, new rows will
    equal old ones too. Those are no copies, and the groups are returned as they were.

    >>> x = np.random.default_rng(0).normal(size=(30, 3))[[*range(30), 7]]
    >>> groups, copies = with_copies_together(x, None)
    >>> bool(groups[7] == groups[30]), copies
    (True, 1)
    """
    first, original = np.unique(_hashes(x), return_index=True, return_inverse=True)[1:]
    copies = len(x) - len(first)
    if not copies or len(first) < FEWEST_DISTINCT or _equal_by_chance(x) > copies / 2:
        return groups, 0
    if groups is None:
        return first[original], copies
    group = np.unique(groups, return_inverse=True)[1]
    links = (np.ones(len(x)), (group, group[first[original]]))
    graph = scipy.sparse.coo_array(links, shape=(group.max() + 1,) * 2)
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1][group], copies


def _hashes(x: np.ndarray) -> np.ndarray:
    """A number of 64 bits for each row, the same only for equal rows."""
    factors = np.random.default_rng(0).integers(2**64, size=x.shape[1], dtype=np.uint64)
    blocks = (x[start : start + ROWS_AT_ONCE] for start in range(0, len(x), ROWS_AT_ONCE))
    words = (np.ascontiguousarray(block + 0, np.float32).view(np.uint32) for block in blocks)
    return np.concatenate([(block ^ block >> 16) @ factors for block in words])


def _equal_by_chance(x: np.ndarray) -> float:
    """How many pairs of rows would be equal if the variables were independent."""
    pairs = len(x) * (len(x) - 1) / 2
    for variable in _variables(x):
        shares = np.unique(variable, return_counts=True)[1] / len(x)
        if (pairs := pairs * float(shares @ shares)) < 0.1:
            break
    return pairs


def _variables(x: np.ndarray) -> Iterator[np.ndarray]:
    """The columns, but with each run of one-hot ones joined into the category that they spell."""
    category = np.zeros(len(x))
    for place, column in enumerate(x.T, 1):
        if not np.isin(column, (0, 1)).all():
            yield column
            continue
        if (category * column).any():
            yield category
            category = np.zeros(len(x))
        category = category + place * column
    yield category

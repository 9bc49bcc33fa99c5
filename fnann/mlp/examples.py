"""A table's rows, and the splits that keep held-out rows truly unseen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays, validation
from fnann.errors import InputError
from fnann.mlp.model import Columns
from fnann.mlp.targets import Targets, read_targets


class Examples(NamedTuple):
    """With `groups`, a group is never split. With `times`, only later rows are held out."""

    x: np.ndarray
    targets: Targets
    groups: np.ndarray | None
    times: np.ndarray | None
    columns: Columns | None = None
    compress: tuple[int, ...] = ()  # the columns with heavy tails
    copies: int = 0  # how many rows repeat an earlier one, and are in its group

    def take(self, rows: np.ndarray) -> "Examples":
        groups, times = (None if a is None else a[rows] for a in (self.groups, self.times))
        return self._replace(
            x=self.x[rows], targets=self.targets.take(rows), groups=groups, times=times
        )

    def hold_out(self, key: Array, fraction: float) -> validation.Split:
        if self.times is not None and fraction:
            return validation.hold_out_latest(self.times, fraction)
        strata = self.targets.strata
        return validation.hold_out(key, len(self.x), fraction, stratify=strata, groups=self.groups)

    def folds(self, key: Array, folds: int) -> Sequence[validation.Split]:
        if self.times is not None:
            return validation.forward_in_time(self.times, folds)
        if self.groups is not None:
            if folds == len(self.x):  # leave one out: a group at a time
                folds = len(np.unique(self.groups))
            return validation.grouped_k_fold(key, self.groups, folds, stratify=self.targets.strata)
        return validation.k_fold(key, len(self.x), folds, stratify=self.targets.strata)


def read_examples(
    x: ArrayLike,
    y: ArrayLike,
    task: str,
    groups: ArrayLike | None,
    times: ArrayLike | None,
    balanced: bool = False,
) -> Examples:
    table = arrays.table(x, gaps=True)
    if groups is not None and times is not None:
        raise InputError(
            "Rows are split by group or by time, not both. Use the group to predict for new "
            "groups, and the time to predict the known groups' future."
        )
    for name, values in {"groups": groups, "times": times}.items():
        if values is not None:
            arrays.one_a_row(name, values, len(table))
    groups, times = (None if values is None else np.asarray(values) for values in (groups, times))
    names, targets = arrays.column_names(x), read_targets(y, task, len(table), balanced)
    return Examples(table, targets, groups, times, Columns(names) if names else None)

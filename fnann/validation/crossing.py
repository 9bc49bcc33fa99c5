"""Cross-validation: folds, settings and restarts train together under `vmap`."""

from collections.abc import Callable, Sequence, Sized
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays
from fnann.errors import InputError
from fnann.validation.grid import score_grid
from fnann.validation.splits import Folds, Split, ThreeWay


class Scores(NamedTuple):
    """Held-out scores. Higher is better, and NaN marks a run that failed."""

    each: np.ndarray  # (settings, restarts, folds)
    fold_weights: np.ndarray  # the total weight of each fold's held-out rows
    repeats: float = 1  # how often a row is held out: doing so again brings no new evidence

    @property
    def mean(self) -> np.ndarray:
        """For each setting, the mean over restarts and held-out rows."""
        return np.average(self.each.mean(axis=1), axis=1, weights=self.fold_weights)

    @property
    def error(self) -> np.ndarray:
        """The mean's standard error across folds. Folds share rows, so it tends to be too small."""
        folds = len(self.fold_weights)
        if folds < 2:
            return np.full(len(self.each), np.nan)
        shares = self.fold_weights / self.fold_weights.sum()
        pulls = (self.each.mean(axis=1) - self.mean[:, None]) * shares
        return np.sqrt((pulls**2).sum(axis=1) * self.repeats * folds / (folds - 1))

    @property
    def best(self) -> int | None:
        """Which setting has the highest mean; None if every one failed."""
        return None if np.isnan(self.mean).all() else int(np.nanargmax(self.mean))


def cross_validate(
    fit: Callable[..., Any],
    score: Callable[..., Array],
    x: ArrayLike,
    y: ArrayLike,
    splits: Sequence[Split],
    *,
    key: Array,
    settings: Any = None,
    restarts: int = 1,
    row_weights: ArrayLike | None = None,
    model_bytes: int = 0,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Scores:
    """Score `fit(key, setting, x, y, row_weights)` by `score(model, x, y, row_weights)`.

    Both must be pure. `settings` is an array or a dict of arrays, with one row for each candidate.
    `fit` sees only training rows. Short folds are filled up with copies of weight 0. Each restart
    has its own key, shared by all folds and settings so that they are compared like for like.
    `model_bytes` is the memory that one fit needs beyond its rows; the grid is cut to suit.

    >>> from fnann.validation import leave_one_out
    >>> fit = lambda key, setting, x, y, weights: y @ weights / weights.sum()
    >>> score = lambda mean, x, y, weights: -abs(y - mean) @ weights / weights.sum()
    >>> x, y = np.zeros((3, 1)), np.array([0.0, 2.0, 4.0])
    >>> cross_validate(fit, score, x, y, leave_one_out(3), key=jax.random.key(0)).mean
    array([-2.])
    """
    table = checked_table(x, y, row_weights)
    fold_weights, repeats = measure(splits, table[2])
    each = score_grid(fit, score, table, splits, key, settings, restarts, model_bytes, progress)
    if each.ndim > 3:
        raise InputError(f"score must return one number, not shape {each.shape[3:]}.")
    return Scores(each, fold_weights, repeats)


def score_masks(
    fit: Callable[..., Any], score: Callable[..., Array], x: Array, y: Array, masks: Array
) -> Array:
    """Each fold's score, in a form that works inside `jit` and `grad`.

    `masks` is (folds, rows): 1 trains and 0 is held out. `fit(x, y, row_weights)` sees every row,
    and must itself ignore those of weight 0. `score` is as for `cross_validate`.

    >>> fit = lambda x, y, weights: y @ weights / weights.sum()
    >>> score = lambda mean, x, y, weights: abs(y - mean) @ weights
    >>> score_masks(fit, score, jnp.zeros((2, 1)), jnp.array([1.0, 3.0]), jnp.eye(2))
    Array([2., 2.], dtype=float32)
    """
    chex.assert_shape(masks, (None, len(x)))
    return jax.vmap(lambda mask: score(fit(x, y, mask), x, y, 1 - mask))(jnp.asarray(masks))


def checked_table(
    x: ArrayLike, y: ArrayLike, row_weights: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """x, y and row weights with the same rows. Whole numbers stay whole."""
    targets = np.asarray(y)
    if targets.dtype.kind in "SU":
        raise InputError("y is text. Number its classes: np.unique(y, return_inverse=True)[1].")
    inputs = arrays.keeping_integers("x", x, gaps=True)
    if targets.dtype != bool:
        targets = arrays.keeping_integers("y", targets)
    if not inputs.ndim or targets.shape[:1] != inputs.shape[:1]:
        raise InputError(f"x and y need the same rows, but are {inputs.shape} and {targets.shape}.")
    return inputs, targets, arrays.row_weights(row_weights, len(inputs))


def measure(splits: Sequence[Split], weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Check the splits; return each one's held-out weight, and how often a row is held out."""
    if isinstance(splits, Split | ThreeWay) or not isinstance(splits, Sized):
        raise InputError(
            "splits must be a list of (train, held_out), such as k_fold(key, rows, 5). "
            "For a single split, pass [split]."
        )
    if isinstance(splits, Folds) and (dealt := len(splits.fold_of_row)) != len(weights):
        raise InputError(f"The folds were made for {dealt:,} rows, but x has {len(weights):,}.")
    if not len(splits):
        raise InputError("There are no splits. Make some with k_fold or leave_one_out.")
    fold_weights, times_held = [], np.zeros(len(weights))
    for fold, split in enumerate(splits):
        train, held_out = sides = [np.asarray(rows) for rows in split]
        for rows in sides:
            if rows.dtype.kind not in "iu" or ((rows < 0) | (rows >= len(weights))).any():
                raise InputError(f"Split {fold} must hold row numbers, 0 to {len(weights) - 1}.")
            if not weights[rows].any():
                raise InputError(f"Split {fold} has a side with no weight. Use fewer folds.")
        if np.isin(held_out, train).any():
            raise InputError(f"Split {fold} trains on a row that it holds out. Keep them apart.")
        fold_weights.append(weights[held_out].sum(dtype=np.float64))
        times_held[held_out] += 1
    return np.array(fold_weights), float(times_held[times_held > 0].mean())

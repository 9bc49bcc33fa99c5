"""What every learner asks of its examples. Values stay in NumPy, so checking compiles nothing."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from fnann import checks
from fnann.errors import InputError


def floats(name: str, values: ArrayLike, *, gaps: bool = False) -> Any:
    """An array of finite floats, NumPy's unless traced. With `gaps`, NaN marks an empty cell."""
    if checks.is_traced(values):
        return jnp.asarray(values, float)
    try:
        array = np.asarray(values, jnp.result_type(float))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}.") from None
    checks.finite(name, np.where(np.isnan(array), 0, array) if gaps else array)
    return array


def table(x: ArrayLike, *, gaps: bool = False) -> Any:
    """x as floats, with one example a row."""
    array = floats("x", x, gaps=gaps)
    if array.ndim != 2 or not array.size:
        raise InputError(
            f"x must be (rows, features) and not empty, but is {array.shape}. "
            "For a single feature, pass x.reshape(-1, 1)."
        )
    return array


def keeping_integers(name: str, values: ArrayLike, *, gaps: bool = False) -> Any:
    """As `floats`, but whole numbers stay whole, as they must to serve as classes or indices."""
    checked, whole = floats(name, values, gaps=gaps), jnp.result_type(int)
    given = np.asarray(values)
    if given.dtype.kind in "biu" and np.array_equal(integers := given.astype(whole), given):
        return integers
    return checked


def column_names(x: object) -> tuple[str, ...] | None:
    """The names of a data frame's columns. An array has none, nor a frame that numbers them."""
    names = tuple(getattr(x, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def by_name(x: Any, wanted: tuple[str, ...] | None) -> Any:
    """A data frame's `wanted` columns, in that order. Without names, columns go by position."""
    given = column_names(x)
    if wanted is None or given in (None, wanted):
        return x
    for name in wanted:
        if given.count(name) != 1 or wanted.count(name) != 1:
            raise InputError(
                f"x needs one column called {name!r}, as in training, but has {given.count(name)}. "
                "To match columns by position instead, pass x.to_numpy()."
            )
    return x[list(wanted)]


def one_a_row(name: str, values: ArrayLike, rows: int) -> None:
    """Refuse anything but one value for each row."""
    if np.shape(values) != (rows,):
        raise InputError(
            f"{name} needs one value for each row of x, so shape ({rows},), not {np.shape(values)}."
        )


def row_weights(weights: ArrayLike | None, rows: int) -> Any:
    """How much each row counts: 1 by default, and 0 to leave it out."""
    if weights is None:
        return np.ones(rows, np.float32)
    array = floats("row_weights", weights)
    one_a_row("row_weights", array, rows)
    if not checks.is_traced(array) and (array.min() < 0 or array.max() == 0):
        raise InputError("row_weights must be 0 or more, and at least one must be above 0.")
    return array

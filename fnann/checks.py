"""Checks on values, for public entry points. Traced arrays have no values yet, and pass."""

from collections.abc import Callable, Collection
from numbers import Integral, Real

import jax
import numpy as np
from jax.typing import ArrayLike

from fnann.errors import InputError

AT_ONCE = 2**17  # values. An array may fill much of the memory, so a check copies none whole.


def is_traced(*trees: object) -> bool:
    """Whether any leaf is being traced by `jit`, `vmap` or `grad`."""
    return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(trees))


def finite(name: str, array: ArrayLike) -> None:
    """Refuse NaN and infinity."""
    _every(name, array, np.isfinite, "must be finite", "Drop or fill in such values.")


def bipolar(name: str, array: ArrayLike) -> None:
    """Refuse anything but -1 and +1."""
    remedy = f"For 0/1 data, pass 2 * {name} - 1."
    _every(name, array, lambda values: np.abs(values) == 1, "must be -1 or +1", remedy)


def binary(name: str, array: ArrayLike) -> None:
    """Refuse anything but 0 and 1."""
    remedy = f"For ±1 data, pass ({name} + 1) / 2."
    _every(name, array, lambda values: (values == 0) | (values == 1), "must be 0 or 1", remedy)


def count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if not isinstance(value, jax.core.Tracer) and not (
        isinstance(number := np.asarray(value)[()], Integral) and number >= least
    ):
        raise InputError(f"{name} must be a whole number of at least {least}, not {value}.")


def between(name: str, value: object, low: float, high: float) -> None:
    """Refuse anything but a number from `low` to `high`."""
    if not isinstance(value, jax.core.Tracer) and not (
        isinstance(number := np.asarray(value)[()], Real) and low <= float(number) <= high
    ):
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value}.")


def one_of(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a name that is not among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")


def key(value: object) -> None:
    """Refuse a bare seed where a random key is needed."""
    if not isinstance(value, jax.Array | np.ndarray):
        raise InputError(f"key must be a JAX key, such as jax.random.key(0); not {value!r}.")


def _every(
    name: str, array: ArrayLike, holds: Callable[[np.ndarray], np.ndarray], rule: str, remedy: str
) -> None:
    if isinstance(array, jax.core.Tracer):
        return
    values = np.asarray(array)
    flat = values.reshape(-1)
    for start in range(0, flat.size, AT_ONCE):
        good = holds(flat[start : start + AT_ONCE])
        if not good.all():
            index = np.unravel_index(start + good.argmin(), values.shape)
            place = f"{name}[{', '.join(map(str, index))}]" if index else name
            raise InputError(f"{name} {rule}, but {place} is {values[index]}. {remedy}")

"""Content-addressable memory: a word in, the addresses that hold it out."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import checks
from fnann.errors import InputError


def find_addresses(words: ArrayLike, query: ArrayLike, known: ArrayLike | None = None) -> list[int]:
    """The rows of `words` (K, L) that equal `query` (L,) wherever `known` is true.

    >>> words = [[1, 0, 1], [1, 1, 1], [1, 0, 1], [0, 0, 1]]
    >>> find_addresses(words, [1, 0, 1])
    [0, 2]
    >>> find_addresses(words, [1, 0, 0], known=[True, False, False])
    [0, 1, 2]
    """
    return np.flatnonzero(matches(words, query, known)).tolist()


def matches(words: ArrayLike, query: ArrayLike, known: ArrayLike | None = None) -> Array:
    """Whether each word matches, as (K,): the form of `find_addresses` for `jit` and `vmap`.

    A word is a row of whole numbers, such as bits, ±1 or bytes.

    >>> matches([[1, -1], [1, 1]], [1, 1]).tolist()
    [False, True]
    """
    table, word = _symbols("words", words), _symbols("query", query)
    given = np.ones(word.shape, bool) if known is None else _symbols("known", known)
    if table.ndim != 2:
        raise InputError(f"words must have shape (K, L), one word a row, not {table.shape}.")
    if not word.shape == given.shape == table.shape[1:]:
        raise InputError(
            f"query and known must have a word's shape, {table.shape[1:]}, not {word.shape} and "
            f"{given.shape}. For a partial word, give the whole length and mark what is known."
        )
    checks.binary("known", given)
    return _matches(table, word, given)


@jax.jit
def _matches(words: Array, query: Array, known: Array) -> Array:
    differs = words != query[None]
    return ~jnp.any(differs & known.astype(bool)[None], axis=1)


def _symbols(name: str, values: ArrayLike) -> Any:
    """Refuse what 32 bits would change, since two different words could then match."""
    if checks.is_traced(values):
        return jnp.asarray(values)
    remedy = f"{name} must hold whole numbers that fit in 32 signed bits, in rows of one length."
    try:
        array = values if isinstance(values, Array) else np.asarray(values)
    except ValueError:
        raise InputError(remedy) from None
    if np.can_cast(array.dtype, np.int32):
        return array
    if array.dtype.kind in "iuf":
        with np.errstate(invalid="ignore"):
            narrow = np.asarray(array).astype(np.int32)
        if np.array_equal(narrow, array):
            return narrow
    raise InputError(remedy)

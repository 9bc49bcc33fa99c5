"""Kinds of pattern. Each is a function (key, count, size) -> (count, size) of ±1, as int32."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from fnann import checks
from fnann.errors import InputError
from fnann.hopfield import lots
from fnann.hopfield.inputs import as_patterns, check_draw, widened
from fnann.hopfield.patterns import random_patterns

_jit_for_shape = partial(jax.jit, static_argnames=("count", "size"))


def orthogonal(key: Array, count: int, size: int) -> Array:
    """Patterns whose overlaps are all exactly zero: rows of a shuffled Hadamard matrix.

    There are as many as the largest power of two that divides `size`.

    >>> x = orthogonal(jax.random.key(0), 2, 8)
    >>> (x @ x.T).tolist()
    [[8, 0], [0, 8]]
    """
    check_draw(key, count, size)
    most = int(size & -size)
    if count > most:
        enough = 2 ** int(max(count, size) - 1).bit_length()
        raise InputError(
            f"A size of {size} gives at most {most} orthogonal patterns, not {count}. "
            f"Use a power of two, such as {enough}, and a load of at most 1."
        )
    return _orthogonal(key, count, size)


@_jit_for_shape
def _orthogonal(key: Array, count: int, size: int) -> Array:
    row_key, column_key, sign_key = jax.random.split(key, 3)
    rows, columns = lots.shuffle(row_key, size & -size)[:count], lots.shuffle(column_key, size)
    odd = lax.population_count(rows[:, None] & columns[None]) % 2 == 1  # Sylvester's matrix
    return _signs(odd) * random_patterns(sign_key, 1, size)


def correlated(key: Array, count: int, size: int, *, correlation: float = 0.1) -> Array:
    """Noisy copies of one hidden random pattern. Any two have a mean overlap of `correlation`."""
    check_draw(key, count, size)
    checks.between("correlation", correlation, 0, 1)
    parent_key, noise_key = jax.random.split(key)
    return random_patterns(parent_key, 1, size) * _biased(noise_key, count, size, correlation**0.5)


def biased(key: Array, count: int, size: int, *, bias: float = 0.3) -> Array:
    """Independent bits whose mean is `bias`, so each is +1 with probability (1 + bias) / 2."""
    check_draw(key, count, size)
    checks.between("bias", bias, -1, 1)
    return _biased(key, count, size, bias)


@_jit_for_shape
def _biased(key: Array, count: int, size: int, bias: Array) -> Array:
    return _signs(jax.random.uniform(key, (count, size), jnp.float32) < (1 + bias) / 2)


def sparse(key: Array, count: int, size: int, *, activity: float = 0.1) -> Array:
    """Patterns in which exactly round(activity * size) units are +1.

    >>> (sparse(jax.random.key(0), 3, 50) > 0).sum(1).tolist()
    [5, 5, 5]
    """
    check_draw(key, count, size)
    checks.between("activity", activity, 0, 1)
    active = round(activity * size)
    if not checks.is_traced(active) and not 0 < active < size:
        raise InputError(
            f"An activity of {activity:g} makes {active} of {size} units active, so all the "
            "patterns would be the same. Use a larger size, or an activity nearer to 0.5."
        )
    return _sparse(key, count, size, active)


@_jit_for_shape
def _sparse(key: Array, count: int, size: int, active: Array) -> Array:
    return _signs(lots.choose(key, (count, size), active))


def drawn_from(patterns: ArrayLike) -> Callable[[Array, int, int], Array]:
    """The ensemble that draws rows of your own (M, N) array of ±1, without replacement.

    >>> drawn_from([[1, -1], [1, 1], [-1, 1]])(jax.random.key(0), 2, 2).shape
    (2, 2)
    """
    pool = as_patterns(patterns)

    def drawn(key: Array, count: int, size: int) -> Array:
        check_draw(key, count, size)
        if size != pool.shape[1]:
            raise InputError(f"Your patterns have {pool.shape[1]} units, so size cannot be {size}.")
        if count > len(pool):
            raise InputError(
                f"Cannot draw {count} patterns from your {len(pool)}. "
                f"Use a load of at most {len(pool) / size:.3g}."
            )
        return widened(pool[lots.shuffle(key, len(pool))[:count]])

    return drawn


ENSEMBLES: dict[str, Callable[..., Array]] = {
    "random": random_patterns,
    "orthogonal": orthogonal,
    "correlated": correlated,
    "biased": biased,
    "sparse": sparse,
}


def _signs(positive: Array) -> Array:
    return 2 * positive.astype(jnp.int32) - 1

"""Matrix products that are exact for whole numbers on every device, at floating-point speed."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

FLOAT32_COUNTS_TO = 2**24
# Patterns are widened to float32 a cacheful at a time, but with enough rows for a fast product.
ENTRIES_AT_ONCE, FEWEST_ROWS = 2**19, 128


def rows_at_once(size: int) -> int:
    """How many patterns of `size` units to multiply at a time."""
    return max(FEWEST_ROWS, ENTRIES_AT_ONCE // size)


def for_each_row(function: Callable[[Array], Array], patterns: Array) -> Array:
    """`vmap(function)(patterns)`, without ever making a copy of them all."""
    count, at_once = len(patterns), rows_at_once(patterns.shape[1])
    if count <= at_once:
        return jax.vmap(function)(patterns)
    return lax.map(lambda row: function(patterns[row]), jnp.arange(count), batch_size=at_once)


def is_real(*arrays: ArrayLike) -> bool:
    """Whether any has a type that can hold fractions."""
    return jnp.issubdtype(jnp.result_type(*arrays), jnp.floating)


def product(left: Array, right: Array, largest: int = 1) -> Array:
    """`left @ right`: a `signed_sum` of whole numbers, and otherwise in floats.

    >>> product(jnp.array([0.5, 2.0]), jnp.array([1, -1]))
    Array(-1.5, dtype=float32)
    """
    if is_real(left, right):
        return jnp.dot(left.astype(float), right.astype(float), precision="highest")
    return signed_sum(left, right, largest)


def signed_sum(integers: Array, signs: Array, largest: int = 1) -> Array:
    """`integers @ signs` as int32, for |integers| <= largest and signs in {-1, 0, 1}.

    >>> signed_sum(jnp.array([2**24, 1, 2]), jnp.array([1, 1, 1]), largest=2**24)
    Array(16777219, dtype=int32)
    """
    base = FLOAT32_COUNTS_TO // len(signs)
    if largest > base:
        digits = jnp.stack(jnp.divmod(integers, base))
        high, low = signed_sum(digits, signs, max(base, -(-largest // base)))
        return base * high + low
    # By default an accelerator rounds each factor, to as few as eight bits.
    precision = lax.Precision.HIGHEST if largest > 2**8 else lax.Precision.DEFAULT
    product = jnp.dot(integers.astype(jnp.float32), signs.astype(jnp.float32), precision=precision)
    return product.astype(jnp.int32)


def outer_products(patterns: Array) -> Array:
    """`patterns.T @ patterns`: as int32 for at most 2^24 rows of -1, 0 and 1, or else in floats."""
    if is_real(patterns):
        return product(patterns.T, patterns)
    floats = patterns.astype(jnp.float32)  # Widened first, the transpose is part of the product.
    return jnp.einsum("ki,kj->ij", floats, floats).astype(jnp.int32)

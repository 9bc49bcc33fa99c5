"""Random patterns, and cues made from them."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from fnann import checks
from fnann.hopfield import lots
from fnann.hopfield.inputs import as_states, check_draw, for_each_unit, widened


def random_patterns(key: Array, count: int, size: int) -> Array:
    """(count, size) fair ±1, as int32. A larger count adds patterns and changes none.

    >>> random_patterns(jax.random.key(0), 3, 100).shape
    (3, 100)
    """
    check_draw(key, count, size)
    return _random_patterns(key, count, size)


@partial(jax.jit, static_argnames=("count", "size"))
def _random_patterns(key: Array, count: int, size: int) -> Array:
    def draw(index: Array) -> Array:  # one random word is 32 units
        return jax.random.bits(jax.random.fold_in(key, index), (-(-size // 32), 1), jnp.uint32)

    bits = jax.vmap(draw)(jnp.arange(count)) >> jnp.arange(32, dtype=jnp.uint32)[None, None] & 1
    return (2 * bits.astype(jnp.int32) - 1).reshape(count, -1)[:, :size]


def corrupt(key: Array, patterns: ArrayLike, noise: float) -> Array:
    """Flip exactly round(noise * N) bits of a pattern (N,), or different ones in each of (C, N).

    >>> corrupt(jax.random.key(0), [1] * 10, noise=0.2).sum()
    Array(6, dtype=int32)
    """
    patterns = widened(as_states("patterns", patterns))
    checks.key(key)
    checks.between("noise", noise, 0, 1)
    return flip_some(key, patterns, round(noise * patterns.shape[-1]))


def mask(patterns: ArrayLike, region: ArrayLike, *, key: Array | None = None) -> Array:
    """Hide the units where `region` is true: they become -1, or random if there is a `key`.

    `region` has one entry a unit, or one for each unit of each pattern. Flatten an image's.

    >>> mask([1, 1, 1, 1], jnp.arange(4) >= 2).tolist()
    [1, 1, -1, -1]
    """
    patterns = widened(as_states("patterns", patterns))
    region = for_each_unit("region", region, patterns.shape)
    checks.binary("region", region)
    if key is None:
        return jnp.where(region, -1, patterns)
    checks.key(key)
    return jnp.where(region, jax.random.rademacher(key, patterns.shape, jnp.int8), patterns)


@jax.jit
def flip_some(key: Array, patterns: Array, flips: int | Array) -> Array:
    """Flip `flips` bits of each pattern."""
    return jnp.where(lots.choose(key, patterns.shape, flips), -patterns, patterns)

"""Energy, overlap and crosstalk."""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from fnann.hopfield.exact import for_each_row, product
from fnann.hopfield.inputs import (
    as_memory,
    as_patterns,
    as_real_states,
    as_states,
    for_each_unit,
    widened,
)
from fnann.hopfield.memories import Hebbian, Memory


def energy(memory: Memory | ArrayLike, state: ArrayLike, thresholds: ArrayLike = 0) -> Array:
    """H = -1/2 sum_ij w_ij s_i s_j + sum_i theta_i s_i, for a state (N,) or for each of (C, N).

    The state may hold any real values, and the energy can be differentiated.

    >>> energy(Hebbian(jnp.array([[1, -1, 1, -1]])), [1, -1, 1, -1])
    Array(-1.5, dtype=float32)
    """
    memory = as_memory(memory)
    states = as_real_states("state", state, memory.size)
    return _energy(memory, states, for_each_unit("thresholds", thresholds, states.shape))


@jax.jit
def _energy(memory: Memory, states: Array, thresholds: Array) -> Array:
    bare = jnp.vectorize(memory.energy, signature="(n)->()")(states)
    return bare + jnp.sum(thresholds.astype(float) * states, axis=-1)


def overlap(patterns: ArrayLike, state: ArrayLike) -> Array:
    """m = (1/N) sum_i x_i s_i. Patterns (K, N) and states (C, N) give (C, K); either may be (N,).

    The state may hold any real values.

    >>> overlap([1, 1, 1, 1], [1, 1, 1, -1])
    Array(0.5, dtype=float32)
    """
    patterns = as_states("patterns", patterns)
    return _overlap(patterns, as_real_states("state", state, patterns.shape[-1]))


@jax.jit
def _overlap(patterns: Array, states: Array) -> Array:
    sums = for_each_row(lambda x: product(states, x), jnp.atleast_2d(patterns))
    return sums.T.reshape(states.shape[:-1] + patterns.shape[:-1]) / patterns.shape[-1]


def crosstalk(patterns: ArrayLike) -> Array:
    """The lecture's C_i^nu = -x_i^nu (1/N) sum_j sum_{mu != nu} x_i^mu x_j^mu x_j^nu, as (K, N).

    The sum leaves out j = i, since w_ii = 0. A bit is unstable where C exceeds (N - 1) / N.

    >>> crosstalk([[1, 1, 1, 1], [1, 1, 1, -1]])[0]
    Array([-0.25, -0.25, -0.25,  0.75], dtype=float32)
    """
    return _crosstalk(as_patterns(patterns))


@jax.jit
def _crosstalk(patterns: Array) -> Array:
    x = widened(patterns)
    signals = x**2 * (jnp.sum(x**2, axis=1, keepdims=True) - x**2)  # N - 1, for patterns of ±1
    stabilities = x * jax.vmap(Hebbian(patterns).field)(patterns)
    return (signals - stabilities).astype(float) / x.shape[1]
